"""Scripts that must print the same on heap and on snowprune."""

import subprocess
from contextlib import closing

import pytest

from scratch.installation import CHECKOUT
from scratch.session import Session

CASES = sorted((CHECKOUT / "test" / "cases").glob("*.sql"))
LIKE_HEAP = [
    script
    for script in sorted((CHECKOUT / "sql").glob("*.sql"))
    if "include/like_heap.sql" in script.read_text(encoding="utf-8")
]


def run_psql(server, database, script, options, environment):
    """The lines that the script prints, with its errors in their places."""
    return subprocess.run(
        [server.installation.program("psql"), "-X", "-q", *options],
        input=script.read_text(encoding="utf-8"),
        env=server.environment(database) | environment,
        cwd=CHECKOUT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=True,
    ).stdout.splitlines()


def has_icu(server):
    with closing(Session(server)) as session:
        return session.value("SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i')")


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_case(shared_server, new_database, case):
    if "icu" in case.read_text(encoding="utf-8") and not has_icu(shared_server):
        pytest.skip("the server was built without ICU")

    def output(method):
        settings = f"-c default_table_access_method={method} -c snowprune.partition_rows=1000"
        return run_psql(shared_server, new_database(), case, ("-A", "-t"), {"PGOPTIONS": settings})

    expected = output("heap")
    assert any(not line.startswith("ERROR") for line in expected)
    assert output("snowprune") == expected


@pytest.mark.parametrize("script", LIKE_HEAP, ids=lambda path: path.stem)
def test_heap_prints_what_is_expected(shared_server, new_database, script):
    expected = (CHECKOUT / "expected" / f"{script.stem}.out").read_text(encoding="utf-8")
    environment = {"REGRESS_ACCESS_METHOD": "heap"}
    output = run_psql(shared_server, new_database(), script, ("-a",), environment)
    assert output == expected.splitlines()
