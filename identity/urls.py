from django.urls import path

from identity import tenant_api

urlpatterns = [
    path("tenant", tenant_api.TenantSettings.as_view()),
]
