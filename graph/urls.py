from django.urls import path

from graph.api import actions, knowledge

urlpatterns = [
    path("knowledge", knowledge.Documents.as_view()),
    path("knowledge-search", knowledge.Search.as_view()),
    path("knowledge/<path:id>", knowledge.OneDocument.as_view()),
    path("actions", actions.Actions.as_view()),
    path("actions/<uuid:action_id>", actions.OneAction.as_view()),
    path("people/<uuid:person_id>/actions", actions.PersonActions.as_view()),
]
