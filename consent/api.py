from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from consent import decisions, erasure
from consent.export import export
from consent.models import ALL, CATEGORIES
from core.api.inputs import Input
from identity import people
from identity.views import ApiView, PersonField


class ConsentIn(Input):
    person = PersonField()
    category = serializers.ChoiceField([*CATEGORIES, ALL])
    granted = serializers.BooleanField()


class ConsentOut(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    person_id = serializers.UUIDField()


class Consents(ApiView):
    @extend_schema(request=ConsentIn, responses={201: ConsentOut})
    def post(self, request: Request) -> Response:
        """Record that a person granted or withdrew consent."""
        body = self.body(ConsentIn)
        group = people.find_or_create(body.pop("person"))
        record = decisions.decide(group, **body)
        return Response({"id": record.id, "person_id": group.id}, 201)


class Export(ApiView):
    @extend_schema(responses=dict)
    def get(self, request: Request, person_id: UUID) -> Response:
        """Everything held about a person."""
        return Response(export(people.get(person_id)))


class Forget(ApiView):
    @extend_schema(responses={200: dict})
    def delete(self, request: Request, person_id: UUID) -> Response:
        """Erase a person."""
        return Response(erasure.forget(people.get(person_id, lock=True)))
