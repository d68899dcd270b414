"""PostgreSQL's own suites give heap's results when snowprune is the default access method.

Run by "make test-server-suites". Each difference is left in build/server-suites/differences.
"""

import difflib
import shutil
from concurrent.futures import ThreadPoolExecutor

from scratch.installation import CHECKOUT, pg_config
from upstream import suites
from upstream.source import MAJOR_VERSION, source_folder
from upstream.suites import ISOLATION, REGRESSION, SUITES, read_text
from upstream.transcripts import normal_isolation_output, normal_psql_output

METHODS = ("heap", "snowprune")
LEAST_SHARE = 0.95
OUTPUT = CHECKOUT / "build" / "server-suites"
REFUSALS = ("cannot build a BRIN index", "because it is published")
NORMALIZERS = {REGRESSION: normal_psql_output, ISOLATION: normal_isolation_output}


def run_suites(runner, method, server):
    """Return how many tests gave exactly what upstream expects."""
    suites.install_in_templates(server)
    try:
        as_expected = sum(runner.run(s, server, OUTPUT / method / s.name) for s in SUITES)
    finally:
        shutil.copyfile(server.log_file, OUTPUT / f"{method}.log")
    assert suites.access_methods_in_use(server) == [method]
    return as_expected


def difference(suite, name, script):
    outputs = (read_text(OUTPUT / method / suite.name / f"{name}.out") for method in METHODS)
    heap, snowprune = (NORMALIZERS[suite](output, script).split("\n") for output in outputs)
    return "\n".join(difflib.unified_diff(heap, snowprune, *METHODS, n=8, lineterm=""))


def differing_tests(scripts):
    differences = {}
    for (suite, name), script in scripts.items():
        if text := difference(suite, name, script):
            label = f"{suite.name}-{name}"
            differences[label] = text
            (OUTPUT / "differences" / f"{label}.diff").write_text(text + "\n", "utf-8")
    return differences


def test_server_suites(installation, own_server, capsys):
    assert pg_config("version").startswith(f"PostgreSQL {MAJOR_VERSION}."), "set PG_CONFIG"
    runner = suites.SuiteRunner(installation, source_folder())
    scripts = {(s, name): text for s in SUITES for name, text in runner.scripts(s).items()}
    shutil.rmtree(OUTPUT, ignore_errors=True)
    (OUTPUT / "differences").mkdir(parents=True)
    servers = {
        method: own_server(suites.SETTINGS | {"default_table_access_method": method})
        for method in METHODS
    }
    with ThreadPoolExecutor(len(METHODS)) as threads:
        on_heap, _ = threads.map(lambda item: run_suites(runner, *item), servers.items())

    differing = differing_tests(scripts)
    matching = len(scripts) - len(differing)
    refused = sum(any(refusal in text for refusal in REFUSALS) for text in differing.values())
    with capsys.disabled():
        print(f"\nOn heap, {on_heap} of {len(scripts)} tests give upstream's expected output.")
        print(f"{matching} of {len(scripts)} ({matching / len(scripts):.1%}) give heap's results.")
        print(f"{refused} of the others meet the refusal of BRIN or of published tables.")
        print(f"The differences are in {OUTPUT / 'differences'}:", *differing, sep="\n  ")
    assert on_heap >= LEAST_SHARE * len(scripts), "the suites do not run properly even on heap"
    manual = (CHECKOUT / "docs" / "differences.md").read_text("utf-8")
    assert [label for label in differing if f"`{label.partition('-')[2]}`" not in manual] == []
    assert matching >= LEAST_SHARE * len(scripts)
