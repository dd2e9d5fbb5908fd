from django.urls import path

from dashboard import api

urlpatterns = [path("people/<uuid:person_id>/dashboard-link", api.DashboardLink.as_view())]
