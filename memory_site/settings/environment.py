from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from memory_site.local.home import Home


class Environment(environ.Env):
    def get_value(self, var: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_value(var, *args, **kwargs)
        except ValueError as error:
            raise ImproperlyConfigured(f"{var} cannot be read: {error}.") from None


env = Environment()
home = Home.from_env()


def store_url(name: str, default: str = "") -> str:
    """The operator's URL, or else that of the local server."""
    return env.str(name, "") or home.urls().get(name, default)
