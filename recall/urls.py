from django.urls import path

from recall import api

urlpatterns = [path("recall", api.Recall.as_view())]
