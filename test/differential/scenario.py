"""One seed's run: tables are generated and loaded, then queried under several settings."""

import random
from collections import Counter

from differential.changes import Changer
from differential.column_types import TIME_ZONES, define_types
from differential.conditions import STABLE_FUNCTION
from differential.definitions import Definer
from differential.loading import Loader
from differential.queries import Query, by_key, generate_query
from differential.tables import Table
from differential.twins import SNOWPRUNE, TABLE, Twins
from support.inspection import available_kernels

# The range of row counts, and the choices of rows to a partition. A vector holds 1,024 rows.
TABLE_SHAPES = (
    ((1, 60), (1, 2, 3, 7)),
    ((100, 500), (10, 33, 64, 100)),
    ((2500, 5000), (1000, 1024, 1025)),
    ((3000, 6000), (1500, 2048, 3000, 65536)),
)
SESSION_SETTINGS = {
    "plan_cache_mode": "force_generic_plan",
    "parallel_setup_cost": 0,
    "parallel_tuple_cost": 0,
    "min_parallel_table_scan_size": 0,
}
PRUNING = "snowprune.enable_pruning"
VECTORIZATION = "snowprune.enable_vectorization"
SWITCHES = (PRUNING, VECTORIZATION)
WORKERS = "max_parallel_workers_per_gather"
NO_INDEXES = {"enable_seqscan": "on", "enable_indexscan": "off", "enable_bitmapscan": "off"}
INDEX_PATHS = (
    {"enable_seqscan": "off", "enable_indexscan": "on"},
    {"enable_seqscan": "off", "enable_bitmapscan": "on"},
)
INDEX_NODES = ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")


class Scenario:
    def __init__(self, session, seed):
        self.rng = random.Random(seed)
        self.kernels = available_kernels(session)
        self.twins = Twins(session)
        self.type_groups = define_types(self.twins.run)
        self.twins.run(STABLE_FUNCTION)
        self.twins.set(SESSION_SETTINGS)
        # How many queries ran, and how many of them took each fast path.
        self.tally = Counter()

    def run(self, queries_per_table, changes_per_table):
        for row_counts, partition_sizes in TABLE_SHAPES:
            with self.twins.episode():
                table, definer = self._load(
                    self.rng.randint(*row_counts), self.rng.choice(partition_sizes)
                )
                self.check(Query(f"SELECT * FROM {TABLE}"))
                for _ in range(queries_per_table):
                    self.check(generate_query(self.rng, table))
                self._change(table, definer, changes_per_table)
                self.twins.run_on_both(f"DROP TABLE {TABLE}")

    def _load(self, row_count, partition_rows):
        table = Table.numbered(row_count)
        for _ in range(self.rng.randint(4, 8)):
            table.add_random_column(self.rng, self.type_groups)
        self.twins.set({"TimeZone": self.rng.choice(TIME_ZONES), **self._settings()})
        definer = Definer(self.rng, self.twins, table, self.type_groups)
        Loader(self.rng, self.twins, table, definer, self.kernels).load(partition_rows)
        self._verify()
        return table, definer

    def _change(self, table, definer, steps):
        changer = Changer(self.rng, self.twins, table)
        self.twins.set(self._settings())
        definer.add_primary_key()
        for _ in range(self.rng.randint(0, 3)):
            definer.create_index()
        for _ in range(steps):
            switches = {name: self.rng.choice(["on", "on", "off"]) for name in SWITCHES}
            path = self.rng.choice([{}, {}, *INDEX_PATHS])
            zone = self.rng.choice(["UTC", self.rng.choice(TIME_ZONES)])
            self.twins.set({"TimeZone": zone, **self._settings(**switches, **path)})
            self.rng.choice([changer, changer, definer]).step()
            with self.twins.episode():
                self.twins.set(self._settings())
                self.twins.compare_contents()
                self._verify()
            self.check(generate_query(self.rng, table), self.rng.choice(INDEX_PATHS))
            self._check_through_index(by_key(self.rng, table), self.rng.choice(INDEX_PATHS))

    def _verify(self):
        assert self.twins.run(f"SELECT * FROM snowprune.verify('{SNOWPRUNE}')") == []

    def _settings(self, **changes):
        return {
            PRUNING: "on",
            VECTORIZATION: "on",
            WORKERS: 0,
            "snowprune.kernels": "auto",
            **NO_INDEXES,
        } | changes

    def _variations(self):
        """Every kernel variant with all fast paths on, then one mixture of the switches."""
        for kernels in self.kernels:
            yield self._settings(**{"snowprune.kernels": kernels})
        mixture = {name: self.rng.choice(["on", "off"]) for name in SWITCHES}
        parallel = "off" not in mixture.values() or self.rng.random() < 0.2
        yield self._settings(**mixture, **{WORKERS: 2 if parallel else 0})

    def check(self, query, index_path=None):
        # Drawn whatever the outcome and the CPU, so that a seed gives the same queries everywhere.
        variations = list(self._variations())
        with self.twins.episode():
            self.twins.set({"TimeZone": self.rng.choice(TIME_ZONES), **self._settings()})
            expected = self.twins.expectation(query)
            self.tally["queries"] += 1
            self.tally["answered"] += expected.rows is not None
            for settings in variations:
                self.twins.set(settings)
                answered = self.twins.compare(query, expected)
                if answered and settings in (variations[0], variations[-1]):
                    plan = self._checked_plan(query, settings)
                    self.tally["parallel"] += plan.total("Workers Launched") > 0
                    if settings is variations[0]:
                        self.tally["pruned"] += plan.total("Pruned by Filter") > 0
                        self.tally["vectorized filter"] += plan.has_vectorized_filter()
                        self.tally["vectorized aggregate"] += plan.has_vectorized_aggregate()
            if index_path is not None:
                self._compare_through_index(query, expected, index_path)

    def _check_through_index(self, query, path):
        with self.twins.episode():
            self.twins.set(self._settings())
            self._compare_through_index(query, self.twins.expectation(query), path)

    def _compare_through_index(self, query, expected, path):
        self.twins.set(self._settings(**path))
        if self.twins.compare(query, expected):
            self.tally.update(filter(self.twins.plan(query).has_node, INDEX_NODES))

    def _checked_plan(self, query, settings):
        plan = self.twins.plan(query)
        if query.scans_once:
            assert plan.miscounted_scans() == []
        if settings[PRUNING] == "off":
            assert plan.total("Pruned by Filter") == 0
        if settings[VECTORIZATION] == "off":
            assert not plan.has_vectorized_filter() and not plan.has_vectorized_aggregate()
        return plan
