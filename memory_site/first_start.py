"""What a new installation makes for its operator, and prints once."""

from django.conf import settings
from django.db import transaction

from identity import api_keys, staff, tenants
from identity.models import Membership, Tenant

WELCOME = """
These are shown once:

  API key   {key}
  Console   {url}/admin/   admin / {password}
  API docs  {url}/api/docs/

Try it:

  curl {url}/api/v1/messages -H 'Authorization: Bearer {key}' \\
    -d '{{"person": "user:1", "wait": true, "messages": [{{"role": "user", "content": "I am allergic to peanuts."}}]}}'
  curl {url}/api/v1/recall -H 'Authorization: Bearer {key}' \\
    -d '{{"person": "user:1", "query": "Suggest a snack"}}'

Keep a copy of {root_key} somewhere safe: nothing stored can be read without it.
"""  # noqa: E501


def welcome(url: str) -> None:
    if Tenant.objects.exists():
        return
    with transaction.atomic(), tenants.create("default").scope():
        _, key = api_keys.issue("first key")
        password = staff.add("admin", Membership.Role.ADMIN)
    root_key = "KEEPWELL_ROOT_KEY" if settings.ROOT_KEY else settings.ROOT_KEY_FILE
    print(WELCOME.format(url=url, key=key, password=password, root_key=root_key), flush=True)
