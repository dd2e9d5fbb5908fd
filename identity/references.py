"""How callers name a person: by an identifier, `kind:value`, or by an id."""

import re
import unicodedata
from typing import NamedTuple
from uuid import UUID

import phonenumbers

from core import limits
from core.errors import Invalid

KIND = re.compile(r"[a-z][a-z0-9_]{0,31}")
EMAIL = re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+")
WEAK_KINDS = frozenset({"cookie", "device"})
#: Anyone can type one of these, so it links only once the caller has verified it.
TYPED_KINDS = frozenset({"phone", "email"})
# What a caller's bug sends for everyone, and what phones send when tracking is off.
JUNK = frozenset(
    {"", "0", "-1", "null", "(null)", "nil", "none", "nan", "undefined", "unknown", "anonymous"}
    | {"guest", "true", "false", "n/a", "[object object]", str(UUID(int=0))}
)


class Name(NamedTuple):
    """An identifier in its one spelling."""

    kind: str
    value: str

    @property
    def weak(self) -> bool:
        return self.kind in WEAK_KINDS


Reference = Name | UUID


def parse(text: str, field: str = "person") -> Reference:
    try:
        return UUID(text)
    except ValueError:
        return parse_identifier(text, field)


def parse_identifier(text: str, field: str = "identifier") -> Name:
    kind, colon, value = text.partition(":")
    kind, value = kind.strip().lower(), value.strip()
    if not (colon and KIND.fullmatch(kind)):
        raise Invalid(f"{field}: write an identifier as kind:value, like user:42.", field=field)
    if len(value) > limits.NAME_CHARACTERS or not value.isprintable():
        limit = limits.NAME_CHARACTERS
        raise Invalid(f"{field}: a value is at most {limit} printable characters.", field=field)
    if value.casefold() in JUNK:
        raise Invalid(
            f"{field}: this value is a placeholder, which would make many people one.",
            field=field,
            code="junk_identifier",
        )
    if kind == "email":
        value = unicodedata.normalize("NFKC", value).lower()
        if not EMAIL.fullmatch(value):
            raise Invalid(f"{field}: this is not an email address.", field=field)
    if kind == "phone":
        value = _phone(value, field)
    return Name(kind, value)


def _phone(value: str, field: str) -> str:
    # A number without its country could be two people's, so none is guessed.
    try:
        number = phonenumbers.parse(re.sub(r"^00", "+", value))
    except phonenumbers.NumberParseException:
        number = None
    if not (number and phonenumbers.is_possible_number(number)):
        raise Invalid(
            f"{field}: give a phone number with its country code, like +8613800138000.", field=field
        )
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
