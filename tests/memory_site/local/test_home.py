import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_site.local.home import Home, LocalError
from memory_site.local.ports import choose_port, claim_port, require_free_port


def test_reading_urls_creates_nothing(own_home):
    assert own_home.urls() == {}
    assert not own_home.path.exists()


def test_everyone_who_races_for_a_secret_gets_the_same_private_one(own_home):
    with ThreadPoolExecutor(8) as pool:
        secrets = set(pool.map(own_home.secret, ["root"] * 32))

    assert len(secrets) == 1
    assert own_home.secret("other") not in secrets
    assert (own_home.path / "secrets/root").stat().st_mode & 0o777 == 0o600


def test_an_emptied_secret_is_never_used_or_replaced(own_home):
    own_home.secret("root")
    (own_home.path / "secrets/root").write_text("")

    with pytest.raises(LocalError, match="is empty"):
        own_home.secret("root")


def test_one_home_is_served_once_at_a_time(own_home, program):
    first = program("with home.lock(): print('locked'); time.sleep(60)")
    with pytest.raises(LocalError, match="already serving"), own_home.lock():
        pass

    first.kill()
    first.wait()
    with own_home.lock():
        pass


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(LocalError, match="KEEPWELL_HOME"):
        Home(tmp_path / "file").secret("root")


def test_a_busy_port_is_named_and_avoided():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        with pytest.raises(LocalError, match=f"Port {port} .* is in use"):
            require_free_port("127.0.0.1", port)
        assert choose_port(f"redis://127.0.0.1:{port}") != port

    assert choose_port(f"redis://127.0.0.1:{port}") == port


def test_a_port_that_another_start_has_claimed_is_busy_before_anything_listens():
    claim_port("127.0.0.1", port := choose_port(None))

    with pytest.raises(LocalError, match="in use"):
        claim_port("127.0.0.1", port)
