"""An OpenAI client whose chat calls recall before, and save after."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from openai import AsyncOpenAI, AsyncStream, OpenAI, Stream
from openai._legacy_response import LegacyAPIResponse

from keepwell.client import AsyncKeepwell, Keepwell
from keepwell.errors import NotSaved
from keepwell.messages import as_dict
from keepwell.turns import OnError, Said, Speaker, Turns, extended, latest_turn

Client = TypeVar("Client", bound=OpenAI | AsyncOpenAI)
Json = dict[str, Any]


def wrap(
    client: Client,
    memory: Keepwell | AsyncKeepwell,
    *,
    person: str | None = None,
    session: str | None = None,
    budget: int | None = None,
    on_error: OnError | None = None,
) -> Client:
    """A copy of `client` that remembers. Any of its chat calls may name a `person` and `session`.

    When Keepwell is down, a call raises `ConstraintsMissing` or `NotSaved`. To go on instead,
    give `on_error`, which is handed that error.
    """
    return _Wrapper(Turns(memory, budget, on_error), person, session).around(client)


class _Chat:
    """Where the Chat Completions API keeps a turn's words."""

    def messages(self, request: Json) -> list[Said]:
        request["messages"] = list(request.get("messages", ()))
        return [as_dict(message) for message in request["messages"]]

    def enrich(self, request: Json, context: str) -> None:
        # Into the first system message, since some models take only one.
        messages = request["messages"]
        has_prompt = bool(messages) and as_dict(messages[0]).get("role") in ("system", "developer")
        prompt = as_dict(messages.pop(0)) if has_prompt else {"role": "system"}
        messages.insert(0, {**prompt, "content": extended(prompt.get("content"), context)})

    def reply(self, response: Any) -> str:
        choices = getattr(response, "choices", None)
        return (choices and choices[0].message.content) or ""

    def piece(self, chunk: Any) -> tuple[str, bool]:
        """A streamed chunk's text, and whether it ends the reply."""
        for choice in chunk.choices or ():
            if not choice.index:
                return (choice.delta and choice.delta.content) or "", bool(choice.finish_reason)
        return "", False


class _Responses:
    """The same, for the Responses API."""

    def messages(self, request: Json) -> list[Said]:
        if isinstance(items := request.get("input") or (), str):
            return [as_dict(items)]
        if items:
            request["input"] = items = list(items)  # An iterator can be read only once.
        return [as_dict(item) for item in items]

    def enrich(self, request: Json, context: str) -> None:
        # Unlike input, instructions are not carried into later responses.
        request["instructions"] = extended(request.get("instructions"), context)

    def reply(self, response: Any) -> str:
        return getattr(response, "output_text", "")

    def piece(self, event: Any) -> tuple[str, bool]:
        text = event.delta if event.type == "response.output_text.delta" else ""
        return text, event.type == "response.completed"


@dataclass
class _Turn:
    turns: Turns
    api: _Chat | _Responses
    speaker: Speaker
    request: Json
    unsaved: list[Said] = field(default_factory=list)
    streamed: list[str] = field(default_factory=list)

    async def begin(self) -> None:
        messages = self.api.messages(self.request)
        theirs, after = latest_turn(messages)
        # After a tool's result, the call that asked for the tool has saved their words already.
        if all(each.get("role") == "assistant" for each in after):
            self.unsaved = theirs
        if context := (await self.turns.recall(self.speaker, messages)).context:
            self.api.enrich(self.request, context)

    async def answered(self, response: Any) -> None:
        body = response.parse() if isinstance(response, LegacyAPIResponse) else response
        # The library has no public hook for chunks, and callers expect its own stream classes.
        if isinstance(body, Stream):
            body._iterator = self._follow(body._iterator)
        elif isinstance(body, AsyncStream):
            body._iterator = self._afollow(body._iterator)
        # With a stream, this saves the person's words now, since it may never be read to its end.
        await self._save(self.api.reply(body), response)

    def _follow(self, chunks: Iterator[Any]) -> Iterator[Any]:
        for chunk in chunks:
            if self._ends_with(chunk):  # Saved first: many readers stop at the last chunk.
                try:
                    self.turns.run(self._save_streamed())
                except NotSaved:
                    yield chunk
                    raise
            yield chunk
        self.turns.run(self._save_streamed())

    async def _afollow(self, chunks: Any) -> AsyncIterator[Any]:
        async with aclosing(chunks):
            async for chunk in chunks:
                if self._ends_with(chunk):
                    try:
                        await self.turns.arun(self._save_streamed())
                    except NotSaved:
                        yield chunk
                        raise
                yield chunk
        await self.turns.arun(self._save_streamed())

    def _ends_with(self, chunk: Any) -> bool:
        text, last = self.api.piece(chunk)
        self.streamed.append(text)
        return last

    async def _save_streamed(self) -> None:
        text, self.streamed = "".join(self.streamed), []
        await self._save(text)

    async def _save(self, reply: str, response: Any = None) -> None:
        said, self.unsaved = [*self.unsaved, {"role": "assistant", "content": reply}], []
        await self.turns.save(self.speaker, said, response)


@dataclass(frozen=True)
class _Wrapper:
    turns: Turns
    person: str | None
    session: str | None

    def around(self, client: Any, **options: Any) -> Any:
        # From the class, so that wrapping a wrapped client does not save everything twice.
        copy = type(client).copy(client, **options)
        copy.copy = copy.with_options = partial(self.around, copy)
        call = self._acall if isinstance(copy, AsyncOpenAI) else self._call
        for find, api in (
            (lambda client: client.chat.completions, _Chat()),
            (lambda client: client.responses, _Responses()),
        ):
            resource = find(copy)
            resource.create = call(api, resource.create)
            resource.parse = call(api, resource.parse)
            resource.stream = partial(self._stream, copy, find)
        return copy

    def _call(self, api: _Chat | _Responses, send: Callable[..., Any]) -> Callable[..., Any]:
        def call(**request: Any) -> Any:
            turn = _Turn(self.turns, api, self._speaker(request), request)
            self.turns.run(turn.begin())
            response = send(**request)
            self.turns.run(turn.answered(response))
            return response

        return call

    def _acall(self, api: _Chat | _Responses, send: Callable[..., Any]) -> Callable[..., Any]:
        async def call(**request: Any) -> Any:
            turn = _Turn(self.turns, api, self._speaker(request), request)
            await self.turns.arun(turn.begin())
            response = await send(**request)
            await self.turns.arun(turn.answered(response))
            return response

        return call

    def _stream(self, client: Any, find: Callable[[Any], Any], **request: Any) -> Any:
        """The library's `stream()` calls `create()`, but passes on only the names that it knows."""
        person, session = self._speaker(request)
        resource = find(replace(self, person=person, session=session).around(client))
        return type(resource).stream(resource, **request)

    def _speaker(self, request: Json) -> Speaker:
        """Takes our names out of the request. `person=None` is a bug, not the default person."""
        if not (person := request.pop("person", self.person)):
            raise TypeError("Say whose memory to use: give `person` to wrap(), or to this call.")
        return Speaker(person, request.pop("session", self.session))
