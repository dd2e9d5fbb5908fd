"""The two rules that keep an allergy: find it however it is told, and end it only on a clear word."""

from dataclasses import replace

from language.claims.claim import HEDGED, Claim
from language.claims.clauses import PERSON, STRANGER, Clause, subject_of
from language.claims.things import entity, listed
from language.claims.wording import group

RELATIONS = ("allergic", "intolerant")
LONGEST_ACCOUNT = 200


def described(clauses: list[Clause]) -> list[Claim]:
    """Allergies in a sentence that no frame fits: "one bite of shrimp and my throat closes"."""
    for n, clause in enumerate(clauses):
        named = clause.words.has("allergy_word")
        if (named or clause.words.has("reaction")) and not clause.words.has("denial"):
            near = [
                c for c in clauses[max(0, n - 2) : n + 2] if c.words.message is clause.words.message
            ]
            if (named or any(c.words.has("trigger") for c in near)) and (
                claims := _from_account(clause, near, named=bool(named))
            ):
                return claims
    return []


def is_doubtful_retraction(claim: Claim, clauses: list[Clause]) -> bool:
    if claim.positive or claim.relation not in (*RELATIONS, "has_condition"):
        return False
    return claim.confidence <= HEDGED or any(clause.words.has("still") for clause in clauses)


def _from_account(reaction: Clause, clauses: list[Clause], *, named: bool) -> list[Claim]:
    subject = _sufferer(reaction, clauses)
    if subject == STRANGER or any(clause.words.has("allergy_figure") for clause in clauses):
        return []
    causes = {
        thing: clause
        for clause in clauses
        if not clause.words.has("safe")
        for thing in _causes(clause)
    }
    spans = [clause.said.span() for clause in (reaction, *causes.values())]
    account = reaction.words.message[min(spans)[0] : max(end for _, end in spans)]
    once = not named and any(clause.words.has("time") for clause in clauses)
    claim = Claim(
        text=account if len(account) <= LONGEST_ACCOUNT else reaction.standing_alone(),
        evidence=reaction.evidence or account,
        kind="constraint",
        category="health",
        subject=subject,
        confidence=HEDGED if once or any(clause.hedged for clause in clauses) else 0.8,
    )
    if causes:
        return [replace(claim, relation="allergic", entity=thing) for thing in causes]
    return [claim] if reaction.words.has("allergy_sign") and reaction.subject is not None else []


def _causes(clause: Clause) -> list[str]:
    words = clause.words
    found = [words.cut(*match.span()) for match in words.wording["allergen"].finditer(words.text)]
    if not found and (exposure := words.has("exposure")) and (span := group(exposure, "x")):
        found = listed(words.cut(*span))
    return list(filter(None, map(entity, found)))


def _sufferer(reaction: Clause, clauses: list[Clause]) -> str:
    if reaction.subject not in (None, STRANGER):
        return reaction.subject or PERSON
    for clause in (reaction, *clauses):
        if other := clause.words.has("other"):
            return subject_of(other)
        if clause.words.has("first_person"):
            return PERSON
    nobody = all(c.subject is None or c.words.starts("exposure", c.predicate) for c in clauses)
    return PERSON if nobody and not reaction.words.has("general") else STRANGER
