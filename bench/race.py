"""Loads the engines, times queries on them, and prints the tables of results."""

import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

from engines import TIME_LIMIT_SECONDS, DuckDB, Engine, TooSlow
from measuring import Rows, same_answer
from report import format_ratio, print_row
from workload import Query

TIMED_RUNS = 5
MEGABYTE = 1_000_000
SELECTIVE_QUERIES = ("one_hour", "point_row", "in_list", "two_ranges")
ONE_CORE_QUERY = "filter_sum"


@dataclass(frozen=True)
class Timing:
    seconds: float
    # None if the query was stopped before its first answer.
    answer: Optional[Rows]


def _time(engine: Engine, query: Query) -> Timing:
    answer = None
    try:
        _, answer = engine.run(query)
        return Timing(statistics.median(engine.run(query)[0] for _ in range(TIMED_RUNS)), answer)
    except TooSlow:
        return Timing(TIME_LIMIT_SECONDS, answer)


class Race:
    def __init__(self, contestants: Sequence[Engine], reference: DuckDB, cores: int) -> None:
        self.contestants = contestants
        self.reference = reference
        self.engines = [*contestants, reference]
        self.cores = cores
        self.wrong_answers = 0
        self._use_cores(cores)

    def load(self, folder: Path) -> None:
        print("\nLoad: the events table alone, then all tables with indexes and statistics")
        print_row("", ["COPY, s", "size, MB", "memory, MB", "all, s", "all, MB"])
        for engine in self.engines:
            load = engine.load(folder)
            cells = [
                f"{load.copy_seconds:.2f}",
                f"{load.table_bytes / MEGABYTE:.1f}",
                "-" if load.peak_memory is None else f"{load.peak_memory / MEGABYTE:.0f}",
                f"{load.total_seconds:.2f}",
                f"{load.total_bytes / MEGABYTE:.1f}",
            ]
            print_row(engine.name, cells)

    def run_suite(self, suite: str, queries: Sequence[Query]) -> None:
        print(f"\nSuite {suite}: milliseconds, then speed as a multiple of DuckDB's")
        print_row("", [engine.name for engine in (*self.engines, *self.contestants)])
        ratios = {query.name: self._run_query(query.name, query) for query in queries}
        self._print_mean("geometric mean", list(ratios.values()))
        if ratios.keys() >= set(SELECTIVE_QUERIES):
            print(f"Of {', '.join(SELECTIVE_QUERIES)}:")
            self._print_mean("geometric mean", [ratios[name] for name in SELECTIVE_QUERIES])
        for query in queries:
            if query.name == ONE_CORE_QUERY:
                self._use_cores(1)
                self._run_query(f"{query.name} on one core", query)
                self._use_cores(self.cores)

    def _use_cores(self, cores: int) -> None:
        for engine in self.engines:
            engine.use_cores(cores)

    def _run_query(self, label: str, query: Query) -> list[Optional[float]]:
        """Each contestant's speed as a multiple of the reference's; None for a wrong answer."""
        timings = [_time(engine, query) for engine in self.contestants]
        reference = _time(self.reference, query)
        ratios: list[Optional[float]] = []
        notes = ""
        for engine, timing in zip(self.contestants, timings):
            ratios.append(reference.seconds / timing.seconds)
            if timing.answer is None or reference.answer is None:
                notes += f"  {engine.name}: unchecked, stopped at {TIME_LIMIT_SECONDS} s"
            elif not same_answer(timing.answer, reference.answer):
                notes += f"\n  {engine.name}: {timing.answer[:3]}\n  DuckDB: {reference.answer[:3]}"
                ratios[-1] = None
                self.wrong_answers += 1
        cells = [f"{timing.seconds * 1000:.2f}" for timing in (*timings, reference)]
        cells += ["WRONG" if ratio is None else format_ratio(ratio) for ratio in ratios]
        print_row(label, cells, notes)
        return ratios

    def _print_mean(self, label: str, ratios_by_query: Sequence[list[Optional[float]]]) -> None:
        means = [
            "WRONG" if None in ratios else format_ratio(statistics.geometric_mean(ratios))
            for ratios in zip(*ratios_by_query)
        ]
        print_row(label, [""] * len(self.engines) + means)
