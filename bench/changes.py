"""Transactions, deletions and whole-table reads, beside a heap table with the same indexes.

The two take turns, and each figure is the median of its rounds. Transactions run through pgbench,
with a client a core: first waiting for the disk at each commit, then, marked "async", without.
The measurements on the events table follow each other on the same data, in the order printed.
"""

import statistics
from contextlib import closing
from pathlib import Path
from typing import Callable, Collection, Sequence

import workload
from clients import drain, pgbench
from engines import settle
from measuring import Rows, same_answer, timed
from report import format_ratio, print_row
from scratch.server import Server
from scratch.session import Session

TRANSACTION_PARTS = ("select_only", "simple_update", "single_insert")
EVENT_PARTS = ("select_all", "copy_to", "deleted_scan", "delete_range")
PARTS = TRANSACTION_PARTS + EVENT_PARTS

METHODS = ("snowprune", "heap")
EVENTS = workload.FACT_TABLE
ROUNDS = 3
SCAN_ROUNDS = 7
# pgbench's accounts then number a tenth of the events.
ROWS_PER_SCALE = 1_000_000
LONGEST_ROUND_SECONDS = 4
SCAN_QUERIES = ("filter_sum", "pricing_summary")
INSERT_SCRIPT = """
\\set user_id random(1, 1000000)
INSERT INTO {table} (user_id, kind, amount) VALUES (:user_id, 'click', :user_id * 0.01);
"""
INSERT_COLUMNS = "id bigserial, ts timestamp DEFAULT now(), user_id int, kind text, amount numeric"

# A figure, and an answer that must be the same for both access methods.
Sample = tuple[float, Rows]


class Contestant:
    """A database whose tables all have one access method."""

    def __init__(self, server: Server, method: str, cores: int) -> None:
        self.database = f"changes_{method}"
        with closing(Session(server)) as session:
            session.run(f"CREATE DATABASE {self.database}")
        self.session = Session(server, self.database)
        self.session.run("CREATE EXTENSION snowprune")
        self.set("default_table_access_method", method)
        self.set("max_parallel_workers_per_gather", str(cores - 1))

    def set(self, name: str, value: str) -> None:
        """For this connection and for all later ones."""
        self.session.run(f"SET {name} = {value}")
        self.session.run(f"ALTER DATABASE {self.database} SET {name} = {value}")


class Changes:
    def __init__(self, server: Server, rows: int, cores: int) -> None:
        self.server = server
        self.scale = max(1, rows // ROWS_PER_SCALE)
        self.cores = cores
        self.contestants = [Contestant(server, method, cores) for method in METHODS]
        self.wrong_answers = 0

    def run_transactions(self, parts: Collection[str]) -> None:
        print(f"\nSuite changes: transactions a second at scale {self.scale}, then the ratio")
        print_row("", METHODS)
        for contestant in self.contestants:
            options = ("--initialize", "--quiet", f"--scale={self.scale}")
            self.server.run("pgbench", *options, database=contestant.database)
        self._on_both("CHECKPOINT")
        if "select_only" in parts:
            self._throughput("select_only", "--builtin=select-only")
        if "simple_update" in parts:
            self._commit_both_ways("simple_update", "--builtin=simple-update", "pgbench_history")
            balanced = "SELECT sum(abalance) = (SELECT sum(delta) FROM pgbench_history)"
            for contestant in self.contestants:
                is_balanced = contestant.session.value(f"{balanced} FROM pgbench_accounts")
                self.wrong_answers += not is_balanced
        if "single_insert" in parts:
            for table, key in (("single_insert", ""), ("keyed_insert", ", PRIMARY KEY (id)")):
                self._on_both(f"CREATE TABLE {table} ({INSERT_COLUMNS}{key})")
                script = self.server.folder / f"{table}.sql"
                script.write_text(INSERT_SCRIPT.format(table=table))
                script.chmod(0o644)
                self._commit_both_ways(table, f"--file={script}", table)

    def run_on_events(self, parts: Collection[str], folder: Path) -> None:
        print("\nSuite changes: milliseconds, then speed as a multiple of heap's")
        print_row("", METHODS)
        self._on_both(workload.schema())
        self._on_both(f"COPY {EVENTS} FROM '{folder / EVENTS}.csv' (FORMAT csv)")
        for column in workload.HEAP_INDEX_COLUMNS:
            self._on_both(f"CREATE INDEX ON {EVENTS} ({column})")
        self._on_both(f"VACUUM ANALYZE {EVENTS}")
        for contestant in self.contestants:
            settle(contestant.session)
        if "select_all" in parts:
            self._read_whole("select_all", f"SELECT * FROM {EVENTS}")
        if "copy_to" in parts:
            self._read_whole("copy_to", f"COPY {EVENTS} TO STDOUT")
        if "deleted_scan" in parts:
            self._scan_past_deleted_rows()
        if "delete_range" in parts:
            self._delete_ranges()

    def _on_both(self, statement: str) -> None:
        for contestant in self.contestants:
            contestant.session.run(statement)

    def _medians(self, measure: Callable[[Contestant, int], Sample], rounds: int) -> list[float]:
        figures = []
        for number in range(rounds):
            (ours, our_answer), (heap, heap_answer) = (measure(c, number) for c in self.contestants)
            self.wrong_answers += not same_answer(our_answer, heap_answer)
            figures.append((ours, heap))
        return [statistics.median(column) for column in zip(*figures)]

    def _print_times(self, label: str, seconds: Sequence[float], note: str = "") -> None:
        cells = [f"{figure * 1000:.1f}" for figure in seconds]
        print_row(label, [*cells, format_ratio(seconds[1] / seconds[0])], note)

    def _throughput(self, label: str, script: str, growing_table: str = "") -> None:
        """Each transaction of the script adds one row to growing_table, if that is given."""
        seconds = min(self.scale, LONGEST_ROUND_SECONDS)
        options = (script, f"--time={seconds}", f"--client={self.cores}")

        def measure(contestant: Contestant, _: int) -> Sample:
            count = f"SELECT count(*) FROM {growing_table}"
            before = contestant.session.value(count) if growing_table else 0
            result = pgbench(self.server, contestant.database, *options)
            if growing_table:
                added = contestant.session.value(count) - before
                self.wrong_answers += added != result.transactions
            return result.per_second, []

        ours, heap = self._medians(measure, ROUNDS)
        print_row(label, [f"{ours:.0f}", f"{heap:.0f}", format_ratio(ours / heap)])

    def _commit_both_ways(self, label: str, script: str, growing_table: str) -> None:
        self._throughput(label, script, growing_table)
        for contestant in self.contestants:
            contestant.set("synchronous_commit", "off")
        self._throughput(f"{label}, async", script, growing_table)
        for contestant in self.contestants:
            contestant.set("synchronous_commit", "on")

    def _read_whole(self, label: str, statement: str) -> None:
        def measure(contestant: Contestant, _: int) -> Sample:
            seconds, transfer = timed(lambda: drain(self.server, contestant.database, statement))
            return seconds, [(transfer.rows, transfer.size)]

        self._print_times(label, self._medians(measure, ROUNDS))

    def _scan_past_deleted_rows(self) -> None:
        queries = [
            query
            for suite in workload.SUITES
            for query in workload.queries(suite)
            if query.name in SCAN_QUERIES
        ]

        def scan(query: workload.Query) -> list[float]:
            return self._medians(
                lambda contestant, _: timed(lambda: contestant.session.run(query.text)), SCAN_ROUNDS
            )

        intact = {query: scan(query) for query in queries}
        for query, seconds in intact.items():
            self._print_times(query.name, seconds)
        for stage, statement in (
            ("1% deleted", f"DELETE FROM {EVENTS} WHERE hashint8(event_id) % 100 = 0"),
            ("vacuumed", f"VACUUM {EVENTS}"),
        ):
            self._on_both(statement)
            for query, before in intact.items():
                after = scan(query)
                ours, heap = (now / then - 1 for now, then in zip(after, before))
                note = f"   time {ours:+.0%}, heap's {heap:+.0%}"
                self._print_times(f"{query.name}, {stage}", after, note)

    def _delete_ranges(self) -> None:
        [(first, last)] = self.contestants[-1].session.run(f"SELECT min(ts), max(ts) FROM {EVENTS}")
        tenth = (last - first) / 10

        def measure(contestant: Contestant, number: int) -> Sample:
            session = contestant.session
            start = first + (3 * number + 1) * tenth
            statement = f"DELETE FROM {EVENTS} WHERE ts >= '{start}' AND ts < '{start + tenth}'"
            seconds, _ = timed(lambda: session.run(statement))
            deleted = session.row_count
            return seconds, [(deleted, session.value(f"SELECT sum(event_id) FROM {EVENTS}"))]

        self._print_times("delete_range", self._medians(measure, ROUNDS))
