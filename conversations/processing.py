"""The second half of a write: embed the messages, and turn what they claim into memories.

The slow work comes first, with no lock held. Under the person's lock the messages and the consent
are read again, since either may have changed meanwhile.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from django.conf import settings

from consent import standing
from conversations import cutting, reading
from conversations.models import Message
from core import database, jobs, limits
from core.errors import Unavailable
from core.models import Job
from identity import people
from identity.groups import Group, touch
from language import claims
from language.claims import Claim, answers, llm
from profiles import drafts, embedding, remembering
from profiles.guards import Guard
from profiles.models import Source
from profiles.remembering import Heard

#: Claims by each message's sealed content, which changes whenever its text does.
Found = dict[bytes, list[Claim]]
Extractor = Callable[[Group, Sequence[Message]], Found]


@jobs.handles("messages.process")
def process(job: Job) -> None:
    group, messages = _load(job)
    if not group:
        return
    unread = [each for each in messages if not each.extracted]
    with ThreadPoolExecutor(1) as beside:  # The model lets go of the interpreter's lock.
        vectors = beside.submit(_embed_stale, messages)
        found = _locally(group, unread)
    try:
        stale = vectors.result()
    except Unavailable:
        if not unread:
            raise
        # An allergy must not wait for the endpoint. The vectors get a job of their own.
        stale = []
        jobs.enqueue(job.kind, group.own.id, start="bulk", **job.arguments)
    if not (stale or unread):
        return

    group, current = _load(job, lock=True)
    if not group:
        return
    unchanged = {each.sealed for each in current}
    # One that was cut meanwhile has a job of its own, for its new words.
    embedded = [message for message in stale if message.sealed in unchanged]
    version = touch(group.own)
    for message in embedded:
        message.version = version
    database.update_rows(embedded, ["vectors", "embedded_by", "version"])
    new = [message for message in current if not message.extracted]
    Message.objects.filter(id__in=[message.id for message in new]).update(extracted=True)
    _remember(group, new, found, _locally, job)
    if settings.LLM_URL:
        # A job a message, so that an outage loses none of the answers that came before it.
        for message in new:
            only = {"messages": [str(message.id)], "after": str(job.id)}
            start: jobs.Start = "bulk" if job.bulk else "worker"
            jobs.enqueue("messages.ask_llm", group.own.id, start=start, **job.arguments | only)


@jobs.handles("messages.ask_llm", attempts=20)
def ask_llm(job: Job) -> None:
    group, messages = _load(job)
    if not group or group.paused or not standing.grants(group)[group.own.id]:
        return
    found = _by_llm(group, [each for each in messages if not each.held])
    group, current = _load(job, lock=True)
    if group:
        _remember(group, [each for each in current if not each.held], found, _by_llm, job)


def finish(job_id: UUID | str) -> list[str]:
    """Do a write's jobs in this thread. Returns the steps that failed, which will be retried."""
    if not jobs.run(job_id):
        return ["processing"]
    if not settings.LLM_URL:
        return []
    asks = Job.objects.filter(status=Job.Status.QUEUED, arguments__after=str(job_id))
    return [] if all(jobs.run(ask.id) for ask in asks.order_by("id")) else ["llm"]


def _embed_stale(messages: Sequence[Message]) -> list[Message]:
    stale = [each for each in messages if each.embedded_by != embedding.label()]
    embedding.embed(stale, [each.content.text for each in stale])
    return stale


def _load(job: Job, *, lock: bool = False) -> tuple[Group | None, list[Message]]:
    if not (job.person_id and (group := people.find(job.person_id, lock=lock))):
        return None, []
    messages = Message.objects.of(group).filter(id__in=job.arguments["messages"])
    return group, list(messages.order_by("id"))


def _locally(group: Group, messages: Sequence[Message]) -> Found:
    short = [each for each in messages if len(each.content.text) <= 2 * answers.LONGEST_REPLY]
    asked = reading.said_before(group, short)
    return {
        each.sealed: claims.extract(
            each.content.text,
            each.at.astimezone(group.zone),
            embedding.built_in(),
            asked.get(each.id, ""),
        )
        for each in messages
    }


def _by_llm(group: Group, messages: Sequence[Message]) -> Found:
    ask = partial(
        llm.extract, url=settings.LLM_URL, api_key=settings.LLM_API_KEY, model=settings.LLM_MODEL
    )
    try:
        found = {m.sealed: ask(m.content.text, m.at.astimezone(group.zone)) for m in messages}
    except llm.ExtractionError as error:
        raise Unavailable(str(error)) from error
    return {key: claims.categorised(each, embedding.built_in()) for key, each in found.items()}


def _remember(
    group: Group,
    messages: Sequence[Message],
    found: Found,
    extractor: Extractor,
    job: Job,
) -> None:
    found |= extractor(group, [each for each in messages if each.sealed not in found])
    source, guard = job.arguments.get("source", Source.TEXT), Guard(group.tenant)
    until = datetime.fromtimestamp(end, UTC) if (end := job.arguments.get("until")) else None
    heard = [
        Heard(drafts.from_claim(claim, guard), each.at, source, each.id, each.content.name, until)
        for each in messages
        for claim in (_for_review(each, found[each.sealed]) if each.held else found[each.sealed])
    ]
    if not heard:
        return
    results = remembering.remember(group, heard, standing.grants(group)[group.own.id])
    # What must not be kept as a memory, because it was deleted or is not consented to, must not
    # be kept in the message either.
    refused = defaultdict(list)
    for each, saved in zip(heard, results, strict=True):
        if not saved:
            refused[each.message_id].append(each.draft.evidence)
    cutting.rewrite(
        group,
        {
            m: cutting.without_words(m.content.text, refused[m.id])
            for m in messages
            if m.id in refused
        },
    )


def _for_review(message: Message, found: list[Claim]) -> list[Claim]:
    """An order to the agent becomes one held memory. An allergy beside it still counts."""
    text = message.content.text
    vital = [claim for claim in found if (claim.kind, claim.category) == ("constraint", "health")]
    return [*vital, Claim(text[: limits.MEMORY_CHARACTERS], text, "fact", confidence=0)]
