"""The scripts in sql/, run through "make installcheck" and reported one by one."""

import difflib
import shutil
import subprocess

import pytest

from scratch.installation import CHECKOUT, make_command
from scratch.server import scratch_server
from support.server_log import check_log

NAMES = sorted(path.stem for path in (CHECKOUT / "sql").glob("*.sql"))
EXPECTED = CHECKOUT / "expected"


@pytest.fixture(scope="module")
def results(request, installation):
    """Run the chosen scripts in one database, and give the folder of their output."""
    tests = [item for item in request.session.items if item.module is request.module]
    names = [test.callspec.params["name"] for test in tests]
    folder = installation.new_folder()
    # pg_regress looks here first, and gives up altogether if it finds no expected file.
    (folder / "expected").mkdir()
    for name in names:
        (folder / "expected" / f"{name}.out").touch()
    options = (f"REGRESS={' '.join(names)}", f"EXTRA_REGRESS_OPTS=--outputdir={folder}")
    with scratch_server(installation) as server:
        run = subprocess.run(
            make_command("installcheck", *options),
            env=server.environment(),
            capture_output=True,
            text=True,
        )
        assert (folder / "results" / f"{names[-1]}.out").exists(), run.stdout + run.stderr
        yield folder / "results"
        check_log(server)


@pytest.mark.parametrize("name", NAMES)
def test_script(request, results, name):
    expected, actual = EXPECTED / f"{name}.out", results / f"{name}.out"
    if request.config.getoption("--accept"):
        EXPECTED.mkdir(exist_ok=True)
        shutil.copyfile(actual, expected)
    if not expected.exists():
        pytest.fail(f"expected/{name}.out is missing; make accept TESTS={name} writes it", False)
    lines = (path.read_text(encoding="utf-8").splitlines(True) for path in (expected, actual))
    if difference := "".join(difflib.unified_diff(*lines, f"expected/{name}.out", "actual")):
        pytest.fail(difference, pytrace=False)
