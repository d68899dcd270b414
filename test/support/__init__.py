"""Code that several test files share."""

import pytest

# Makes a failed assertion outside a test file show its values too.
pytest.register_assert_rewrite(
    "support.batches", "support.commits", "support.inspection", "support.transfers", "differential"
)
