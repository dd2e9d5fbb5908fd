"""Joining people into a group, and parting them again. No row moves, so parting is exact."""

from core.hooks import Hook
from identity.groups import Group

#: Fired with each locked group whose members have changed.
group_changed: Hook[[Group]] = Hook()
