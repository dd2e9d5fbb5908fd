from typing import Any

from django import template
from django.contrib.admin.utils import label_for_field, lookup_field
from django.contrib.admin.views.main import ChangeList

from identity.console import cells, words

register = template.Library()
register.filter(cells.badge)
register.filter(cells.when)
register.filter(cells.ids)
register.filter(words.word)
register.filter("person_link", cells.person)
register.simple_tag(cells.icon)


@register.inclusion_tag("admin/parts/table.html")
def table(changes: ChangeList) -> dict[str, Any]:
    """Unlike Django's, each cell carries its heading, so that a phone can stack them."""
    listing, columns = changes.model_admin, changes.list_display
    headings: list[Any] = [label_for_field(name, changes.model, listing) for name in columns]
    rows = [
        [
            (heading, name, lookup_field(name, row, listing)[2])
            for heading, name in zip(headings, columns, strict=True)
        ]
        for row in changes.result_list
    ]
    return {"headings": zip(headings, columns, strict=True), "rows": rows}
