import os
import signal
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
import redis

from memory_site.local.home import Home
from memory_site.local.stores import running

SERVE = "with running(home, durable=False) as s: print('up'); s.watch()"
COMMAND = "with running(home, durable=False): print('up'); input(); print('done')"


def sql(home, statement, *parameters, setting="MIGRATE_DATABASE_URL"):
    with psycopg.connect(home.urls()[setting], autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def answers(home):
    try:
        with redis.from_url(home.urls()["REDIS_URL"], retry=None) as client:
            return client.ping() and sql(home, "SELECT 1") == [(1,)]
    except (psycopg.OperationalError, redis.ConnectionError):
        return False


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("stores"))
    with running(home, durable=False) as supervisor:
        yield home, supervisor


def test_only_the_owner_role_has_powers(up):
    home, _ = up
    powers = "SELECT rolsuper, rolbypassrls, rolcreatedb FROM pg_roles WHERE rolname = user"

    assert sql(home, powers) == [(False, True, True)]
    assert sql(home, powers, setting="DATABASE_URL") == [(False, False, False)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        sql(home, "CREATE TABLE mine ()", setting="DATABASE_URL")


def test_a_new_database_has_vectors_and_unicode(up):
    home, _ = up
    sql(home, "CREATE DATABASE another")

    with psycopg.connect(home.urls()["MIGRATE_DATABASE_URL"], dbname="another") as connection:
        row = connection.execute("SELECT '[3]'::vector <-> '[1]', upper('é记')").fetchone()
    assert row == (2, "É记")


def test_the_stores_need_their_passwords(up):
    home, _ = up
    for user in ["keepwell_app", "postgres"]:
        with pytest.raises(psycopg.OperationalError, match="authentication failed"):
            psycopg.connect(home.urls()["DATABASE_URL"], user=user, password="wrong")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", urlsplit(home.urls()["REDIS_URL"]).port, retry=None).ping()


def test_the_stores_are_unprivileged_and_show_no_password(up):
    home, supervisor = up
    assert len(supervisor.children) == 2
    for child in supervisor.children:
        process = psutil.Process(child.process.pid)
        assert 0 not in process.uids()
        for url in home.urls().values():
            assert urlsplit(url).password not in " ".join(process.cmdline())


def test_no_value_reaches_a_log_and_valkey_writes_nothing(own_home):
    with running(own_home, durable=False):
        sql(own_home, "CREATE TABLE words (word text UNIQUE)")
        for statement in ["SELECT %s::int", "INSERT INTO words SELECT %s FROM pg_roles"]:
            with pytest.raises(psycopg.Error, match="marzipan"):
                sql(own_home, statement, "marzipan")
        with redis.from_url(own_home.urls()["REDIS_URL"]) as client:
            client.set("word", "marzipan")

    logs = [log.read_text() for log in (own_home.path / "logs").iterdir()]
    assert len(logs) == 2
    assert "marzipan" not in "".join(logs)
    assert list((own_home.path / "valkey").iterdir()) == []


def test_a_guest_leaves_the_stores_running(up):
    home, _ = up
    with running(home) as guest:
        assert guest.children == []
    assert answers(home)


def test_a_command_keeps_its_stores_up_for_a_guest(own_home, program):
    owner = program(COMMAND)
    with running(own_home):
        print(file=owner.stdin, flush=True)
        assert owner.stdout.readline() == "done\n"
        assert answers(own_home)
        assert owner.poll() is None

    assert owner.wait() == 0
    assert not answers(own_home)


def test_a_server_takes_the_stores_over_from_a_command(own_home, program, eventually):
    command = program(COMMAND)
    program(SERVE)
    urls = own_home.urls()

    command.communicate("\n")

    eventually(lambda: answers(own_home))
    assert own_home.urls() == urls


def test_killed_stores_come_back_on_the_same_ports(own_home, program, eventually):
    server = program(SERVE)
    urls = own_home.urls()
    stores = [p for p in psutil.Process(server.pid).children() if "python" not in p.name()]
    assert len(stores) == 2

    for store in stores:
        store.kill()

    eventually(lambda: not any(store.is_running() for store in stores) and answers(own_home))
    assert own_home.urls() == urls


@pytest.mark.parametrize("stores_too", [False, True])
def test_a_start_after_kill_9_recovers(own_home, program, stores_too):
    server = program("with running(home) as s: print('up'); s.watch()")
    sql(own_home, "CREATE TABLE kept AS SELECT 7")
    urls, family = own_home.urls(), server.family()

    server.kill_with_guard()
    if stores_too:
        for identity in server.survivors(family):
            with suppress(ProcessLookupError):
                os.kill(int(identity.split()[0]), signal.SIGKILL)

    with running(own_home):
        assert sql(own_home, "TABLE kept") == [(7,)]
        assert own_home.urls() == urls
        assert server.survivors(family) == []
