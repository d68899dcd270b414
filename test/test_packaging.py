"""Every place that names the version names the same one."""

import json

from scratch.installation import CHECKOUT


def test_versions_agree(session):
    version = session.value("SELECT extversion FROM pg_extension WHERE extname = 'snowprune'")
    metadata = json.loads((CHECKOUT / "META.json").read_text())
    provided = metadata["provides"]["snowprune"]
    assert metadata["version"] == provided["version"] == version
    assert session.value("SELECT version FROM snowprune.status()") == version
    assert (CHECKOUT / provided["file"]).exists()
