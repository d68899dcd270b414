"""Connections that each repeat one kind of step, side by side."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg2

from scratch.server import wait_until
from scratch.session import Session
from support.inspection import assert_sound


class Workload:
    """A subclass gives TABLES, steps(), each taking a session and a generator, and check()."""

    def __init__(self, server, database="postgres"):
        self.server = server
        self.database = database
        self.committed = {}
        # COMMIT was sent, and may or may not have taken effect.
        self.offered = {}

    def audit(self, session):
        self.check(session)
        for table in self.TABLES:
            assert_sound(session, table)

    @contextmanager
    def running(self, seed, commits, until_crash=False):
        """Enter the block after so many commits; the traffic goes on until it is left."""
        stopping = threading.Event()
        goal = len(self.committed) + commits
        steps = self.steps()

        def repeat(step):
            rng = random.Random(f"{seed} {step.__name__}")
            try:
                with closing(Session(self.server, self.database)) as session:
                    while not stopping.is_set():
                        step(session, rng)
                        stopping.wait(rng.uniform(0, 0.01))
            except psycopg2.Error as error:
                # An error without an SQLSTATE is a lost connection.
                if not until_crash or error.pgcode is not None:
                    raise

        with ThreadPoolExecutor(len(steps)) as threads:
            tasks = [threads.submit(repeat, step) for step in steps]
            try:
                wait_until(
                    lambda: len(self.committed) >= goal or any(task.done() for task in tasks),
                    "the writers have committed",
                )
                yield
            finally:
                stopping.set()
        for task in tasks:
            task.result()
        assert len(self.committed) >= goal

    def _commit(self, session, entries):
        self.offered.update(entries)
        session.run("COMMIT")
        self.committed.update(entries)
