"""SIGTERM, which is how a scheduler ends a job."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_sigterm() -> Iterator[threading.Event]:
    """Yield an event that the signal sets, instead of ending the process."""
    arrived = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # which alone may handle signals
        yield arrived
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: arrived.set())
    try:
        yield arrived
    finally:
        signal.signal(signal.SIGTERM, previous)
