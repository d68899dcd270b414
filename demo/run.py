"""Show the tour, or open a prompt on its data, on a scratch server."""

import argparse
import signal
from pathlib import Path

from scratch.installation import scratch_installation
from scratch.server import run_script, scratch_server

FOLDER = Path(__file__).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompt", action="store_true", help="open psql instead of the tour")
    prompt = parser.parse_args().prompt

    with scratch_installation() as installation, scratch_server(installation) as server:
        script = "load.sql" if prompt else "tour.sql"
        options = ("--quiet", "--set=ON_ERROR_STOP=1", "--pset=pager=off", "--pset=footer=off")
        status = server.psql(*options, f"--file={script}", folder=FOLDER)
        if status != 0 or not prompt:
            return status
        # At the prompt, Ctrl-C cancels a query and must not end the server.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        return server.psql()


if __name__ == "__main__":
    run_script(main)
