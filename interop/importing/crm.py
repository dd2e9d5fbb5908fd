"""A table of profiles: a person a row, and a field a column."""

import re
from collections.abc import Collection, Iterator

import phonenumbers

from core.errors import Invalid
from identity import references
from identity.references import Reference
from interop import times
from interop.importing.files import Unreadable
from interop.importing.records import Found, Note, Options, Problem, Record, Stated
from language.tokens import HAN_RUN

ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|###+")


def identifiers(columns: Collection[str]) -> list[str]:
    """The columns that say whose row it is.

    A bare `id` is not among them: the CRM's record 42 need not be the agent's user 42.
    """
    named = [name for name in columns if name.partition(":")[0] == "person"]
    return named[:1] or [name for name in ("email", "phone") if name in columns]


def describe(
    columns: dict[str, list[str]], headings: list[str], options: Options
) -> Iterator[Record]:
    by = identifiers(columns)
    if not (by or options.person):
        raise Unreadable(
            "No column says whose each row is. Name one `person`, `user_id`, `email` or `phone`, "
            f"or give it as the column option: {headings[0]}=person:user."
        )
    if not columns.keys() & {*options.fields, "given_name"}:
        raise Unreadable(f"No column is a field. The fields are {', '.join(options.fields)}.")
    yield Found("profiles")
    if not options.person:
        yield Note(
            f"People are named by the column {', or else '.join(columns[n][0] for n in by)}."
        )
    meant = (*options.fields, *by, "given_name", "updated", "ignore")
    used = {heading for name in meant for heading in columns.get(name, [])}
    if unused := [heading for heading in headings if heading not in used]:
        yield Note(f"Columns that are no field, and were not used: {', '.join(unused)}.")


def read(place: str, row: dict[str, str], options: Options) -> Iterator[Record]:
    # Exports put a quote before a plus, so that a spreadsheet sees no formula.
    row = {name: re.sub(r"^'(?=[-+=@\d])", "", cell) for name, cell in row.items()}
    person = _person(row, options)
    at = times.moment(row.get("updated"), "updated", options.dates)
    if (given := row.get("given_name")) and not row.get("name"):
        family = row.get("surname", "")
        row["name"] = family + given if HAN_RUN.fullmatch(family + given) else f"{given} {family}"
    for name, kind in options.fields.items():
        if not (value := row.get(name)):
            continue
        if damage := _damage(value, as_text=kind != "number"):
            yield Problem(place, f"{name}: {damage}")
        else:
            value = times.in_order(value, options.dates) if kind == "date" else value
            yield Stated(place, person, field_name=name, value=value, at=at)


def _person(row: dict[str, str], options: Options) -> Reference | None:
    columns = identifiers(row)
    if not (column := next((name for name in columns if row[name]), None)):
        if options.person:
            return None
        raise Invalid("This row names no person.")
    kind, value = column.removeprefix("person:"), row[column]
    if damage := _damage(value, as_text=True):
        raise Invalid(f"{kind}: {damage}")
    if kind == "person":
        return references.parse(value)
    if kind == "phone" and options.country:
        value = _with_country(value, options.country)
    # A column of whole numbers with a gap in it comes out of a data frame as 42.0.
    value = re.sub(r"^(\d+)\.0$", r"\1", value)
    return references.parse_identifier(f"{kind}:{value}", kind)


def _damage(cell: str, *, as_text: bool) -> str:
    if as_text and ROUNDED.fullmatch(cell):
        return "a spreadsheet has rounded this number. Format the column as text, and export again."
    return "this cell holds a spreadsheet's error." if SHEET_ERROR.fullmatch(cell) else ""


def _with_country(phone: str, country: str) -> str:
    try:
        number = phonenumbers.parse(phone, country)
    except phonenumbers.NumberParseException:
        return phone
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
