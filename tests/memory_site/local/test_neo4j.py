from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, ClientError

from memory_site.local import neo4j
from memory_site.local.supervisor import Supervisor

INDEX = """CREATE FULLTEXT INDEX titles FOR (k:Knowledge) ON EACH [k.title]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'cjk'}}"""
SEARCH = "CALL db.index.fulltext.queryNodes('titles', $words) YIELD node RETURN node.title"

pytestmark = pytest.mark.usefixtures("neo4j_installed")


def cypher(home, query, password=None, **parameters):
    url = urlsplit(home.urls()["NEO4J_URL"])
    auth = (url.username, password or url.password)
    with GraphDatabase.driver(f"bolt://{url.hostname}:{url.port}", auth=auth) as driver:
        return [record.value() for record in driver.execute_query(query, parameters).records]


def test_it_is_private_searches_chinese_and_survives_kill_9(own_home):
    with Supervisor(own_home) as supervisor, ThreadPoolExecutor() as background:
        url = background.submit(neo4j.start, own_home, supervisor).result()
        server = psutil.Process(supervisor.children[0].process.pid)
        with neo4j.running(own_home) as guest:
            assert guest.children == []
        assert 0 not in server.uids()
        assert urlsplit(url).password not in " ".join(server.cmdline())
        with pytest.raises(AuthError):
            cypher(own_home, "RETURN 1", password="neo4j")

        cypher(own_home, INDEX)
        cypher(own_home, "CALL db.awaitIndexes()")
        cypher(
            own_home, "CREATE (:Knowledge {title: '差旅报销政策'}), (:Knowledge {title: '年假'})"
        )
        for query in [SEARCH, "marzipan"]:
            with pytest.raises(ClientError):
                cypher(own_home, query, words="marzipan AND (")
        server.kill()

    with neo4j.running(own_home):
        assert own_home.urls()["NEO4J_URL"] == url
        assert cypher(own_home, SEARCH, words="怎么报销") == ["差旅报销政策"]

    logs = list(own_home.path.rglob("*.log"))
    assert logs
    assert not any("marzipan" in log.read_text() for log in logs)
