"""The specs in isolation/ give heap's output, on staged and sealed rows, with and without indexes.

They are the server's isolationtester's, with two additions. In a permutation, [a b] stands for one
permutation with each step. Lines "# shows: text" name all kinds of wait and error that a spec is
meant to bring about, so that one which tests something else by mistake fails on heap already.
"""

import difflib
import itertools
import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from scratch.installation import suite_program
from scratch.session import Session

FOLDER = Path(__file__).parent / "isolation"
NAMES = sorted(path.stem for path in FOLDER.glob("*.spec"))
PATH_SETTINGS = {
    "index": {"enable_seqscan": "off"},
    "scan": {"enable_indexscan": "off", "enable_bitmapscan": "off"},
}
# A wait that no later step ends must fail its permutation.
LOCK_TIMEOUT = "5s"
PERMUTATION = re.compile(r"^permutation (.*(?:\n +.*)*)", re.MULTILINE)
PERMUTATION_START = "starting permutation: "


def expanded(spec):
    def permutations(match):
        places = [place.strip("[]").split() for place in re.findall(r"\[.*?\]|\S+", match[1])]
        return "\n".join(f"permutation {' '.join(steps)}" for steps in itertools.product(*places))

    return PERMUTATION.sub(permutations, spec)


def run_spec(server, database, spec, layout, path):
    settings = PATH_SETTINGS[path] | {
        "default_table_access_method": "heap" if layout == "heap" else "snowprune",
        "test.layout": layout,
        "lock_timeout": LOCK_TIMEOUT,
    }
    with closing(Session(server, database)) as session:
        session.run((FOLDER / "prelude.sql").read_text())
        for name, value in settings.items():
            session.run(f"ALTER DATABASE {database} SET {name} = '{value}'")
        run = subprocess.run(
            [suite_program("isolation", "isolationtester"), f"dbname={database}"],
            input=expanded(spec),
            env=server.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert run.returncode == 0, run.stdout[-3000:]
        if layout == "sealed" and "CALL compact" in spec:
            assert session.value("SELECT is_called FROM compactions"), "compact had nothing to do"
    return run.stdout


def check_events(spec, output):
    intended = re.findall(r"^# shows: (.*)", spec, re.MULTILINE)
    events = set(re.findall(r"<waiting|(?:ERROR|WARNING): .*|.* failed: .*", output))
    assert [text for text in intended if not any(text in event for event in events)] == []
    assert [event for event in events if not any(text in event for text in intended)] == []


def differing_permutations(expected, actual):
    pairs = itertools.zip_longest(
        expected.split(PERMUTATION_START), actual.split(PERMUTATION_START), fillvalue=""
    )
    return [
        "".join(difflib.unified_diff(heap.splitlines(True), ours.splitlines(True), n=100))
        for heap, ours in pairs
        if heap != ours
    ]


@pytest.mark.parametrize("path", PATH_SETTINGS)
@pytest.mark.parametrize("name", NAMES)
def test_spec(shared_server, new_database, name, path):
    spec = (FOLDER / f"{name}.spec").read_text()
    expected = run_spec(shared_server, new_database(), spec, "heap", path)
    check_events(spec, expected)
    for layout in ("staged", "sealed"):
        actual = run_spec(shared_server, new_database(), spec, layout, path)
        if differences := differing_permutations(expected, actual):
            heading = f"On {layout} rows, {len(differences)} permutations differ from heap:"
            pytest.fail("\n".join([heading, *differences[:3]]), pytrace=False)
