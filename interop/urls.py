from django.urls import path

from interop import api

urlpatterns = [path("imports", api.Imports.as_view())]
