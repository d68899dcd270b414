"""Race snowprune, heap and DuckDB on the weblog workload.

Each query is sent as plain text and timed from the client, planning and fetching included. Its
figure is the median of 5 runs after one warm-up, whose answer must equal DuckDB's. A query stopped
at 20 s counts as 20 s. Heap gets B-trees on ts, event_id and trace_id; DuckDB an index on trace_id.
"""

import argparse
import os
import shutil
from pathlib import Path

import duckdb

import changes
import workload
from engines import DuckDB, Engine, Heap, Snowprune
from lookup import run_lookups
from race import Race
from scratch.installation import Installation, pg_config, scratch_installation
from scratch.server import Server, run_script, scratch_server

OTHER_SUITES = ("lookup", "changes")
SETTINGS = {
    "shared_buffers": "4GB",
    "work_mem": "256MB",
    "fsync": "on",
    # Neither a checkpoint nor a vacuum may start in the middle of a measurement.
    "max_wal_size": "16GB",
    "checkpoint_timeout": "1d",
    "autovacuum": "off",
}


def parse_arguments() -> tuple[argparse.Namespace, dict[str, list[workload.Query]]]:
    """The options, and the chosen queries of each suite."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=[*workload.SUITES, *OTHER_SUITES, "all"], required=True)
    parser.add_argument("--rows", type=int, required=True)
    parser.add_argument("--cores", type=int, required=True, help="for every engine")
    parser.add_argument("--queries", default="", help="names from any suite, with commas between")
    parser.add_argument("--skip", choices=["", "heap"], default="")
    options = parser.parse_args()
    if options.rows < 1 or options.cores < 1:
        parser.error("the numbers of rows and cores must be positive")

    names = set(options.queries.replace(",", " ").split())
    suites = {
        suite: [query for query in workload.queries(suite) if not names or query.name in names]
        for suite in workload.SUITES
        if names or options.suite in (suite, "all")
    }
    everything = not names and options.suite in ("changes", "all")
    options.changes = {part for part in changes.PARTS if everything or part in names}
    known = options.changes | {query.name for queries in suites.values() for query in queries}
    if unknown := names - known:
        parser.error(f"no such query: {', '.join(sorted(unknown))}")
    return options, {suite: queries for suite, queries in suites.items() if queries}


def confine_to_cores(cores: int) -> int:
    """Keep this process, and the server it will start, on at most so many cores."""
    if not hasattr(os, "sched_setaffinity"):
        return cores
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    os.sched_setaffinity(0, chosen)
    return len(chosen)


def readable_copy(installation: Installation, original: Path) -> Path:
    """The server reads the files itself, and its account may not reach into the checkout."""
    folder = installation.new_folder()
    for file in original.iterdir():
        try:
            os.link(file, folder / file.name)
        except OSError:
            shutil.copyfile(file, folder / file.name)
        (folder / file.name).chmod(0o644)
    return folder


def prepare_race(server: Server, rows: int, cores: int, with_heap: bool) -> Race:
    contestants: list[Engine] = [Snowprune(server), *([Heap(server)] if with_heap else [])]
    race = Race(contestants, DuckDB(server.installation.new_folder()), cores)
    folder = readable_copy(server.installation, workload.data_folder(rows))
    print(f"{pg_config('version')}, DuckDB {duckdb.__version__}; rows: {rows:,}; cores: {cores}")
    race.load(folder)
    return race


def run_changes(server: Server, parts: set[str], rows: int, cores: int) -> int:
    """Print the figures, and return the number of wrong answers."""
    suite = changes.Changes(server, rows, cores)
    if not parts.isdisjoint(changes.TRANSACTION_PARTS):
        suite.run_transactions(parts)
    if not parts.isdisjoint(changes.EVENT_PARTS):
        suite.run_on_events(parts, readable_copy(server.installation, workload.data_folder(rows)))
    return suite.wrong_answers


def main() -> int:
    options, suites = parse_arguments()
    cores = confine_to_cores(options.cores)
    workers = str(max(8, cores))
    settings = SETTINGS | {"max_worker_processes": workers, "max_parallel_workers": workers}
    wrong_answers = 0
    with scratch_installation() as installation, scratch_server(installation, settings) as server:
        if suites:
            race = prepare_race(server, options.rows, cores, options.skip != "heap")
            for suite, queries in suites.items():
                race.run_suite(suite, queries)
            wrong_answers += race.wrong_answers
        if options.suite in ("lookup", "all") and not options.queries:
            wrong_answers += run_lookups(server)
        if options.changes:
            wrong_answers += run_changes(server, options.changes, options.rows, cores)
    if wrong_answers:
        print(f"\nWrong answers: {wrong_answers}")
    return 1 if wrong_answers else 0


if __name__ == "__main__":
    run_script(main)
