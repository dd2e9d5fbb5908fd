from django.urls import path

from identity import people_api, tenant_api

urlpatterns = [
    path("people/lookup", people_api.Lookup.as_view()),
    path("people/<uuid:person_id>", people_api.OnePerson.as_view()),
    path("identifiers/link", people_api.Link.as_view()),
    path("identifiers/unlink", people_api.Unlink.as_view()),
    path("tenant", tenant_api.TenantSettings.as_view()),
]
