"""Console logins."""

import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from core import events
from core.errors import Conflict, Invalid
from identity.models import Membership, Tenant


def add(name: str, role: str, password: str = "") -> str | None:
    """Give `name` a role in the current tenant. Returns the password, if the login is new."""
    user = User.objects.filter(username=name).first()
    fresh = None if user else password or secrets.token_urlsafe(15)
    if not user:
        try:
            User._meta.get_field("username").clean(name, None)
        except ValidationError as error:
            raise Invalid(error.messages[0], field="name") from error
        user = User.objects.create_user(name, password=fresh, is_staff=True)
    _, added = Membership.objects.get_or_create(
        user=user, tenant=Tenant.current(), defaults={"role": role}
    )
    if not added:
        raise Conflict(f"{name} is already on this tenant's staff.", field="name")
    events.record("staff.added", role=role, user=str(user.pk))
    return fresh
