"""Generated tables, changes and queries give heap's answers.

SEEDS chooses the seeds, as in SEEDS=7 or SEEDS=1-200,4711. QUERIES_PER_TABLE and
CHANGES_PER_TABLE set their length.
"""

import os

import pytest

from differential.scenario import Scenario

QUERIES_PER_TABLE = int(os.environ.get("QUERIES_PER_TABLE", "25"))
CHANGES_PER_TABLE = int(os.environ.get("CHANGES_PER_TABLE", "20"))
LEAST_SHARES = {
    "answered": 0.6,
    "pruned": 0.1,
    "vectorized filter": 0.1,
    "vectorized aggregate": 0.1,
    "parallel": 0.02,
    "Index Scan": 0.02,
    "Index Only Scan": 0.02,
    "Bitmap Heap Scan": 0.02,
}


def chosen_seeds():
    for part in os.environ.get("SEEDS", "1-8").split(","):
        first, _, last = part.partition("-")
        yield from range(int(first), int(last or first) + 1)


@pytest.mark.parametrize("seed", list(chosen_seeds()))
def test_same_answers_as_heap(session, seed):
    scenario = Scenario(session, seed)
    with scenario.twins.replayable(f"seed-{seed}"):
        scenario.run(QUERIES_PER_TABLE, CHANGES_PER_TABLE)

    shares = {name: scenario.tally[name] / scenario.tally["queries"] for name in LEAST_SHARES}
    assert {name: share for name, share in shares.items() if share < LEAST_SHARES[name]} == {}
