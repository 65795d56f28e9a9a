import sys
import threading
from contextlib import contextmanager

import pytest


class Work:
    """Python function calls made in every thread. Unlike time, this is the same on every run."""

    def __init__(self):
        self.calls = 0

    def count(self, frame, event, argument):
        self.calls += 1


@pytest.fixture
def counting(database, monkeypatch):
    """`with counting() as work:` counts the calls made by transactions and by this thread."""
    current = []
    transaction = database.transaction
    # Compiling counts too, so it must not depend on the tests that ran before.
    database._engine.update_execution_options(compiled_cache={})

    @contextmanager
    def counted_transaction(**options):
        with transaction(**options) as tx:
            if current and threading.current_thread() is not threading.main_thread():
                sys.setprofile(current[0].count)
                try:
                    yield tx
                finally:
                    sys.setprofile(None)
            else:
                yield tx

    monkeypatch.setattr(database, "transaction", counted_transaction)

    @contextmanager
    def counting():
        current.append(Work())
        sys.setprofile(current[0].count)
        try:
            yield current[0]
        finally:
            sys.setprofile(None)
            current.clear()

    return counting
