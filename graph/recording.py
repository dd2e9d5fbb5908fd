"""Taking an action down. Only PostgreSQL is needed for it."""

from datetime import datetime

from django.utils import timezone

from consent import standing
from core import events, jobs, tenancy
from core.errors import Forbidden, Gone, Invalid, NotFound, TooLarge
from graph import catalogue, changes
from graph.interests import KEPT
from graph.models import Action, consent_for
from identity.groups import Group, touch
from identity.models import Person
from profiles.guards import Guard

MOST_ACTIONS = 10_000


def record(
    group: Group, type: str, knowledge: str = "", *, question: str = "", at: datetime | None = None
) -> Action:
    """Record an action with a locked group's own member, on a document's key or as a question."""
    if bool(knowledge) == bool(question):
        raise Invalid("Give either knowledge or question.", field="knowledge")
    if question and type != Action.Type.ASKED:
        raise Invalid("Only an `asked` action may give a question.", field="question")
    allowed = standing.to_write(group)
    action = Action(person=group.own, type=type, at=_when(group, at), actor=tenancy.current().actor)
    if knowledge:
        if not (document := catalogue.keep(knowledge)):
            raise NotFound("There is no such document in the catalogue.", field="knowledge")
        action.knowledge = document
        standing.require(allowed, consent_for(document.category))
    else:
        action.seal("question", _cleaned(group, question, allowed))
    held = Action.objects.filter(person=group.own).count()
    if held >= MOST_ACTIONS:
        raise TooLarge(f"A person has at most {MOST_ACTIONS:,} actions.", code="person_full")
    action.save(force_insert=True)
    if held:
        Person.objects.filter(id=group.own.id).update(last_used=timezone.now())
    else:
        # Recall has cached that there are none. Later ones leave its cache alone.
        touch(group.own, rewrite=True, used=True)
    if knowledge:
        changes.note_people([group.own.id], retracts=type == Action.Type.DISMISSED)
    else:
        jobs.enqueue("question.match", group.own.id, action=str(action.id))
    events.record("action.recorded", group.own.id, [action.id])
    return action


def _when(group: Group, at: datetime | None) -> datetime:
    now = timezone.now()
    if at and group.own.not_before and at <= group.own.not_before:
        raise Gone("This action is from before the person was erased.")
    if at and at < now - KEPT:
        raise Invalid(f"at: Actions are kept for {KEPT.days} days, and this is older.", field="at")
    return min(at or now, now)


def _cleaned(group: Group, question: str, allowed: standing.Grants) -> str:
    if not catalogue.documents().exists():
        raise NotFound("The catalogue has no document to match it to.", field="question")
    if text := Guard(group.tenant, allowed).text(question):
        return text
    raise Forbidden("Nothing in this question may be stored for this person.", code="no_consent")
