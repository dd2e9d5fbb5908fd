import environ

from memory_site.local.home import Home

env = environ.Env()
home = Home.from_env()


def store_url(name: str, default: str = "") -> str:
    """The operator's URL, or else that of the local server."""
    return env.str(name, "") or home.urls().get(name, default)
