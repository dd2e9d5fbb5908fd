from django.urls import include, path

from consent import api

urlpatterns = [
    path("consents", api.Consents.as_view()),
    path("people/<uuid:person_id>/export", api.Export.as_view()),
    path("people/<uuid:person_id>/forget", api.Forget.as_view()),
    path("", include("consent.webhooks.urls")),
]
