"""The routes by which a generated table's rows reach the twins."""

from differential.column_types import quote
from differential.twins import SNOWPRUNE, TABLE

ENCODINGS = ("frame_of_reference", "delta", "run_length", "dictionary", "plain")
COMPRESSIONS = ("zstd", "lz4", "none")


class Loader:
    def __init__(self, rng, twins, table, definer, kernels):
        self.rng = rng
        self.twins = twins
        self.table = table
        self.definer = definer
        self.kernels = kernels
        self.loaded = 0

    def load(self, partition_rows):
        self.twins.create(self.table)
        self.twins.run(
            f"SELECT snowprune.set_options('{SNOWPRUNE}', partition_rows => {partition_rows}, "
            f"compression => '{self.rng.choice(COMPRESSIONS)}')"
        )
        while self.loaded < self.table.row_count:
            self._step()
        for _ in range(self.rng.randint(0, 2)):
            self._step()

    def _step(self):
        encoding = self.rng.choice(["auto", self.rng.choice(ENCODINGS)])
        # One draw however many variants the CPU has, so that the seed's later draws do not shift.
        kernels = self.kernels[int(self.rng.random() * len(self.kernels))]
        self.twins.set({"snowprune.debug_encoding": encoding, "snowprune.kernels": kernels})
        [step] = self.rng.choices(list(self.STEPS), weights=self.STEPS.values())
        step(self)

    def _next_rows(self, most):
        start = self.loaded
        self.loaded = min(start + self.rng.randint(1, most), self.table.row_count)
        return self.table.rows(range(start, self.loaded))

    def _any_rows(self):
        count = self.rng.choice([3, self.table.row_count // 3 + 1])
        return self.table.rows(self.rng.choices(range(self.table.row_count), k=count))

    def _insert(self, rows):
        if rows:
            values = ",\n".join("(" + ", ".join(map(quote, row)) + ")" for row in rows)
            self.twins.run_on_both(f"INSERT INTO {TABLE} VALUES {values}")

    def bulk_insert(self):
        self._insert(self._next_rows(self.table.row_count * 2 // 3 + 1))

    def copy(self):
        self.twins.copy(self._next_rows(self.table.row_count * 2 // 3 + 1))

    def small_inserts(self):
        for _ in range(self.rng.randint(1, 6)):
            self._insert(self._next_rows(5))

    def savepoints(self):
        self.twins.run("BEGIN")
        for _ in range(self.rng.randint(1, 3)):
            self.twins.run("SAVEPOINT attempt")
            if self.rng.random() < 0.5:
                self._insert(self._any_rows())
                self.twins.run("ROLLBACK TO attempt")
            self.rng.choice([self.small_inserts, self.copy])()
            if self.rng.random() < 0.5:
                self.twins.run("RELEASE attempt")
        self.twins.run("COMMIT")

    def rolled_back_load(self):
        self.twins.run("BEGIN")
        self.twins.copy(self._any_rows())
        self.twins.run("ROLLBACK")

    def maintain(self):
        self.rng.choice([self.definer.seal, self.definer.vacuum])()

    def change_columns(self):
        self.rng.choice([self.definer.add_column, self.definer.drop_column])()

    STEPS = {
        bulk_insert: 3,
        copy: 4,
        small_inserts: 4,
        savepoints: 2,
        rolled_back_load: 1,
        maintain: 3.5,
        change_columns: 1.7,
    }
