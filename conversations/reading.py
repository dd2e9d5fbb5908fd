"""Fetching conversations and messages, and their shape in the API."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from conversations.models import Conversation, Message
from core.errors import NotFound
from identity import people
from identity.groups import Group
from profiles import deleting
from profiles.models import Memory, Statement


def get(conversation_id: UUID, *, lock: bool = False) -> tuple[Group, Conversation]:
    rows = Conversation.objects.filter(id=conversation_id)
    person_id = rows.values_list("person_id", flat=True).first()
    group = people.find(person_id, lock=lock) if person_id else None
    if group and (conversation := rows.of(group).first()):
        return group, conversation
    raise NotFound("There is no such conversation.")


def goes_with(group: Group, conversation: Conversation) -> QuerySet[Memory]:
    """The memories that deleting this conversation would delete."""
    said = Statement.objects.filter(message_id__in=conversation.messages.values("id"))
    return Memory.objects.of(group).filter(id__in=deleting.only_from(said))


def present_conversation(conversation: Conversation) -> dict[str, Any]:
    return {
        "id": conversation.id,
        "session": conversation.name,
        "started_at": conversation.started_at,
        "last_at": conversation.last_at,
    }


def present_message(message: Message) -> dict[str, Any]:
    return {
        "id": message.id,
        "source_id": message.content.name,
        "role": message.role,
        "name": message.speaker or None,
        "content": message.content.text,
        "at": message.at,
        "metadata": message.content.metadata,
    }


def said_before(group: Group, messages: Sequence[Message]) -> dict[UUID, str]:
    """What the assistant said just before each of these messages, where it was the one to speak."""
    earlier = Message.objects.filter(conversation=OuterRef("conversation"), id__lt=OuterRef("id"))
    replies = Message.objects.filter(id__in=[message.id for message in messages])
    pairs = replies.annotate(before=Subquery(earlier.order_by("-id").values("id")[:1]))
    reply_to = dict(pairs.values_list("before", "id"))
    prompts = Message.objects.of(group).filter(id__in=reply_to, role=Message.Role.ASSISTANT)
    return {reply_to[each.id]: each.content.text for each in prompts.only("person", "sealed")}
