"""A lock that a forked child gets free, since the thread that held it is not there."""

import os
import sys
import threading
from weakref import WeakSet


class ForkSafe:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # a finalizer or a signal handler can emit while it is held
        _holders.add(self)


_holders: WeakSet[ForkSafe] = WeakSet()


def _renew_locks() -> None:
    for holder in list(_holders):
        holder.lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_locks)
