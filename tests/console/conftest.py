import pytest


@pytest.fixture(autouse=True)
def quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def new_staff(agent):
    """Someone who has signed in: `new_staff("support")`, or `new_staff(of=outsider)`."""

    from tests.staff import Staff

    def make(role="admin", of=agent):
        member = Staff(of, role)
        member.sign_in()
        return member

    return make


@pytest.fixture
def admin(new_staff):
    return new_staff()
