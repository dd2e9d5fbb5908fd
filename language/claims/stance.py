"""Which clauses the person means as true: not asked, supposed, reported, acted or taken back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from language.claims.clauses import PERSON, STRANGER, Clause, Sentence, parse
from language.claims.plain import plain
from language.claims.wording import group


@dataclass
class Meant:
    """What is left of one sentence."""

    asserted: list[Clause] = field(default_factory=list)
    # With its conditions too: "if I eat prawns" asserts nothing, but names an allergen.
    sincere: list[Clause] = field(default_factory=list)
    sarcastic: bool = False


def meant(sentences: Iterable[Sentence]) -> list[Meant]:
    found: list[Meant] = []
    acting = sarcastic = False
    for sentence in sentences:
        this = Meant(sarcastic=sarcastic or any(c.words.has("sarcasm") for c in sentence.clauses))
        # "Oh great." colours the sentence after it.
        sarcastic = len(sentence.clauses) == 1 and bool(sentence.clauses[0].words.equals("sarcasm"))
        found.append(this)
        unreal = supposing = correcting = False
        taken_back: Clause | None = None
        for clause, asked in _questions(sentence):
            words = clause.words
            if words.starts("real") or clause.said.starts("real"):
                acting = unreal = False
            acting |= bool(words.has("fiction")) or _introduces_pasted_text(clause)
            unreal |= _is_unreal(clause) or _reports(clause)
            if acting or unreal:
                continue
            if words.equals("joke") or words.equals("correction"):
                correcting = bool(words.equals("correction"))
                taken_back = _take_back(found)
                continue
            if marker := words.starts("correction"):
                rest = words.cut(marker.end())
                correcting, taken_back, clause = True, _take_back(found), parse(rest)
            if correcting:
                correcting, clause = False, _corrected(taken_back, clause)
            if clause.said.equals("unsure") or words.equals("unsure"):
                for earlier in _latest(found).asserted[-1:]:
                    earlier.hedged = True
            elif not asked:
                supposing = bool(clause.said.starts("condition")) or (
                    supposing and bool(words.starts("continuation"))
                )
                this.sincere.append(clause)
                if not supposing:
                    this.asserted.append(clause)
    return found


def _questions(sentence: Sentence) -> Iterator[tuple[Clause, bool]]:
    """Each clause, and whether it asks. "What can I eat, since I'm vegan?" still tells something."""
    marked = "?" in sentence.mark or "？" in sentence.mark
    opened = False
    for clause in sentence.clauses:
        asks = bool(clause.said.starts("question") or clause.words.has("asks"))
        trailing = marked and clause is sentence.clauses[-1] and not opened
        yield clause, asks or (trailing and not clause.words.starts("reason"))
        opened |= asks


def _is_unreal(clause: Clause) -> bool:
    return any(clause.words.starts("unreal", at) for at in (0, clause.start, clause.body))


def _reports(clause: Clause) -> bool:
    """Whether somebody else's words follow. "My son says he is allergic" is about the son."""
    rest = clause.words.cut(clause.predicate)
    verb = rest.has("reporting")
    if not verb or (clause.subject == PERSON and clause.subject_words and not clause.borrowed):
        return False
    told = parse(rest.cut(verb.end()))
    if told.pronoun and clause.subject not in (None, STRANGER):
        clause.predicate = len(clause.words.text) - len(told.words.text) + told.predicate
        clause.negations, clause.copula, clause.hedged = told.negations, told.copula, told.hedged
        return False
    return not told.words.text or bool(told.words.has("first_person"))


def _introduces_pasted_text(clause: Clause) -> bool:
    before, colon, _ = clause.words.text.partition(":")
    lead = clause.words.cut(0, len(before))
    if not colon or clause.start > len(before) or lead.starts("me", clause.start):
        return False
    return bool(lead.has("reporting") or (lead.has("pasted") and not lead.starts("mine")))


def _latest(found: list[Meant]) -> Meant:
    return found[-1] if found[-1].sincere or len(found) == 1 else found[-2]


def _take_back(found: list[Meant]) -> Clause | None:
    latest = _latest(found)
    if not latest.asserted:
        return None
    clause = latest.asserted.pop()
    latest.sincere = [other for other in latest.sincere if other is not clause]
    return clause


def _corrected(wrong: Clause | None, right: Clause) -> Clause:
    """After "I live in Leeds, I mean York", the clause that was meant."""
    if wrong is None or (right.subject_words and not right.borrowed):
        return right
    rest = right.words.cut(right.predicate)
    for frame in wrong.words.wording.frames:
        match = frame.pattern.match(
            wrong.words.text, wrong.body if frame.whole else wrong.predicate
        )
        if match and (span := group(match, "x")) and not frame.pattern.match(rest.text):
            whole = wrong.standing_alone(wrong.words.span(*span), rest.typed())
            clause = parse(plain(whole))
            clause.evidence = right.words.message[wrong.said.span()[0] : right.words.span()[1]]
            return clause
    return right
