from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from consent import registry
from conversations import reading, sessions
from conversations.models import Conversation, DeletedMessage, Message
from identity.groups import Group


def conversations(group: Group) -> Iterator[dict[str, Any]]:
    messages = defaultdict(list)
    for message in Message.objects.of(group).defer("vectors", "digest").order_by("id").iterator():
        messages[message.conversation_id].append(reading.present_message(message))
    for each in Conversation.objects.of(group).order_by("id"):
        held = {"person_id": each.person_id, "messages": messages[each.id]}
        yield reading.present_conversation(each) | held


def session_states(group: Group) -> Iterator[dict[str, Any]]:
    for member in group.members:
        yield from sessions.live(member).values()


registry.erase_rows(Conversation, Message, DeletedMessage)
registry.sections |= {"conversations": conversations, "sessions": session_states}
