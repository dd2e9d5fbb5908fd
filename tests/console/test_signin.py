from io import StringIO

from django.core.management import call_command

from identity import staff
from identity.models import Authenticator
from tests.staff import Staff, code


def enrol(member):
    member.get("login/enrol/")
    key = member.value(r'class="totp-key">([^<]+)')
    member.post("login/enrol/", code=code(key))
    return key


def test_a_password_alone_leads_to_enrolment_which_can_wait_a_week(agent, later):
    member = Staff(agent)

    assert "Not now" in member.sign_in()
    assert member.at == "login/enrol/"
    assert "password only" in member.get("people/")

    later(days=8)
    assert "Not now" not in member.sign_in()
    member.get("people/")
    assert member.at == "login/enrol/"


def test_once_enrolled_no_page_opens_without_a_fresh_code(admin, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    key = enrol(admin)
    admin.post("logout/")
    admin.sign_in()

    for path in ("people/", "password/", "login/enrol/"):
        assert key not in admin.get(path)
        assert admin.at == "login/code/"
    assert "used already" in admin.post("login/code/", code=code(key, steps_on=-1))
    admin.post("login/code/", code=code(key, steps_on=1), next="https://example.com/")
    assert admin.response.url == "http://localhost/admin/"


def test_a_wrong_code_delays_even_the_right_one(admin, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 600
    key = enrol(admin)
    admin.post("logout/")
    admin.sign_in()

    admin.post("login/code/", code="wrong")

    assert "Too many" in admin.post("login/code/", code=code(key, steps_on=1))


def test_the_database_alone_does_not_give_the_codes(admin, settings):
    enrol(admin)
    device = Authenticator.objects.get(user__username=admin.name)
    secret = device.bin_key

    settings.SECRET_KEY = "another"

    assert secret.hex() != device.key
    assert secret != device.bin_key


def test_five_wrong_passwords_lock_that_login_only_until_it_is_reset(agent):
    member, colleague = Staff(agent), Staff(agent)
    for _ in range(4):
        member.sign_in("wrong")
    member.sign_in("wrong", 429)

    member.sign_in(status=429)
    colleague.sign_in()

    call_command("staff", "reset", member.name, stdout=(out := StringIO()))
    member.sign_in(out.getvalue().split()[-1])
    assert member.at == "login/enrol/"


def test_a_reset_ends_sessions_and_drops_the_authenticator(admin):
    enrol(admin)

    password = staff.reset(admin.name)

    admin.get("people/")
    assert admin.at == "login/"
    admin.sign_in(password)
    assert admin.at == "login/enrol/"


def test_staff_switch_between_their_own_tenants_with_each_ones_role(
    agent, admin, outsider, new_agent
):
    with outsider.tenant.scope():
        staff.add(admin.name, "support")
    theirs = outsider.say("Hello")["person_id"]
    admin.get("settings/")
    open_form = admin.value(r'name="csrfmiddlewaretoken" value="([^"]+)"')

    admin.post("tenant/", tenant=outsider.tenant.id)

    admin.get(f"people/{theirs}/")
    admin.get("settings/", 403)
    admin.post("people/find/", 403, csrfmiddlewaretoken=open_form, person="user:1")

    stranger = new_agent().tenant
    assert stranger.name not in admin.post("tenant/", tenant=stranger.id)
    admin.get(f"people/{theirs}/", 404)


def test_someone_who_is_removed_is_out_at_once_but_the_last_admin_stays(agent, admin, new_staff):
    support = new_staff("support")
    ids = dict(agent.tenant.memberships.values_list("user__username", "id"))

    admin.post(f"staff/{ids[support.name]}/remove/")

    support.get("people/", 403)
    assert "at least one admin" in admin.post(f"staff/{ids[admin.name]}/remove/", 400)
    assert "at least one admin" in admin.post(f"staff/{ids[admin.name]}/", 400, role="support")


def test_an_admin_makes_new_logins_and_cannot_take_another_tenants(agent, admin, outsider):
    assert "taken" in admin.post("staff/add/", 400, name=Staff(outsider).name, role="admin")

    newcomer = Staff(outsider)
    newcomer.name += "-2"
    admin.post("staff/add/", name=newcomer.name, role="support")
    newcomer.sign_in(admin.value(r'id="secret"[^>]*>([^<]+)'))

    assert agent.tenant.name in newcomer.get("")
