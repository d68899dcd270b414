"""The server's source, from Debian's source package, kept in the checkout's cache."""

import subprocess
import tempfile
from pathlib import Path

from scratch.installation import CHECKOUT, ScratchError

MAJOR_VERSION = 15
PACKAGE = f"postgresql-{MAJOR_VERSION}"
CACHE = CHECKOUT / ".cache" / PACKAGE
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
NEEDED_FOLDERS = ("src/test/regress", "src/test/isolation", "contrib/spi")


def _source_lines():
    """A deb-src line for each of the system's Debian mirrors."""
    line = f"deb-src [signed-by={KEYRING}] $(REPO_URI) $(RELEASE) main"
    command = ["apt-get", "indextargets", "--format", line, "Origin: Debian", "Target-Of: deb"]
    lines = set(subprocess.check_output(command, text=True).splitlines())
    if not lines:
        raise ScratchError("apt knows no Debian mirror: this needs Debian, after apt-get update")
    return sorted(lines)


def _download(folder):
    """apt gets sources and lists of its own, so the system's stay as they are."""
    folder.chmod(0o755)
    for name in ("parts", "lists/partial", "cache"):
        (folder / name).mkdir(parents=True)
    (folder / "sources.list").write_text("\n".join(_source_lines()) + "\n")
    places = {
        "Etc::SourceList": "sources.list",
        "Etc::SourceParts": "parts",
        "State::Lists": "lists",
        "Cache": "cache",
    }
    apt = ["apt-get", "-qq", *(f"-oDir::{key}={folder / name}" for key, name in places.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--download-only", PACKAGE], cwd=folder, check=True)
    [archive] = folder.glob("*.orig.tar.bz2")
    return archive


def source_folder():
    if not CACHE.exists():
        with tempfile.TemporaryDirectory() as download:
            archive = _download(Path(download))
            unfinished = CACHE.with_suffix(".partial")
            unfinished.mkdir(parents=True, exist_ok=True)
            unpack = ["tar", "-xf", archive, "-C", unfinished, "--strip-components=1"]
            members = [f"*/{folder}" for folder in NEEDED_FOLDERS]
            subprocess.run([*unpack, "--no-same-owner", "--wildcards", *members], check=True)
            unfinished.rename(CACHE)
    return CACHE
