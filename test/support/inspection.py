"""What snowprune reports about itself: plans, counters, partitions and kernels."""

import json

KERNEL_VARIANTS = ("portable", "avx2", "avx512")


def available_kernels(session):
    rows = session.run("SELECT unnest(available_kernels) FROM snowprune.status()")
    return [name for (name,) in rows]


def assert_sound(session, table):
    assert session.run("SELECT * FROM snowprune.verify(%s)", [table]) == []


def partition_sizes(session, table):
    query = "SELECT row_count FROM snowprune.partitions(%s) ORDER BY partition_id"
    return [int(rows) for (rows,) in session.run(query, [table])]


class Plan:
    """The output of EXPLAIN (ANALYZE, FORMAT JSON), as text or already parsed."""

    PREFIX = "EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) "

    def __init__(self, output):
        [document] = json.loads(output) if isinstance(output, str) else output
        self.nodes = list(self._walk(document["Plan"]))
        self.scans = [node for node in self.nodes if "Partitions Total" in node]

    @classmethod
    def of(cls, session, query):
        return cls(session.value(cls.PREFIX + query))

    @classmethod
    def _walk(cls, node):
        yield node
        for child in node.get("Plans", []):
            yield from cls._walk(child)

    def total(self, counter):
        return sum(node.get(counter, 0) for node in self.nodes)

    def has_node(self, node_type):
        return any(node["Node Type"] == node_type for node in self.nodes)

    def has_vectorized_filter(self):
        return any(node.get("Vectorized Filter") for node in self.nodes)

    def has_vectorized_aggregate(self):
        return any(node.get("Custom Plan Provider") == "SnowpruneAggregate" for node in self.nodes)

    def miscounted_scans(self):
        """The scans whose counters do not add up, supposing that each ran once to its end."""
        miscounted = []
        for scan in self.scans:
            counted = scan["Partitions Scanned"] + scan["Partitions from Metadata"]
            counted += sum(count for name, count in scan.items() if name.startswith("Pruned by "))
            never_ran = scan["Actual Loops"] == 0
            if not never_ran and counted != scan["Partitions Total"]:
                miscounted.append(scan)
        return miscounted
