from django.urls import path

from operations import api

urlpatterns = [
    path("cleanups", api.Cleanups.as_view()),
    path("cleanups/chat", api.ReportChat.as_view()),
]
