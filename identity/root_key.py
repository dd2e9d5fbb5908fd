"""The key above all others. It is in the environment or in a file, and never in the database."""

from functools import cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from core.sealing import Sealer, new_key


@cache
def root() -> Sealer:
    try:
        key = bytes.fromhex(settings.ROOT_KEY or settings.ROOT_KEY_FILE.read_text())
    except FileNotFoundError:
        raise ImproperlyConfigured(
            f"The root key is missing, and nothing stored can be read without it. Put it back at "
            f"{settings.ROOT_KEY_FILE}, or set KEEPWELL_ROOT_KEY."
        ) from None
    except ValueError:
        key = b""
    if len(key) != 32:
        raise ImproperlyConfigured("The root key must be 64 hexadecimal digits.")
    return Sealer(key)


def exists() -> bool:
    return bool(settings.ROOT_KEY) or settings.ROOT_KEY_FILE.exists()


def generate() -> str:
    return new_key().hex()
