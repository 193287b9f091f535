"""Locks that are safe across `os.fork`."""

import os
import threading
import weakref

_registry_lock = threading.RLock()
_registered_locks: weakref.WeakKeyDictionary[threading.RLock, None] = weakref.WeakKeyDictionary()  # in creation order
_forking_thread = threading.local()


def create_fork_safe_lock() -> threading.RLock:
    """Return a reentrant lock that `os.fork` acquires first, so a child inherits neither it nor a partial edit.

    A thread that holds several of these locks must have acquired them in the order of their creation.
    """
    lock = threading.RLock()
    with _registry_lock:
        _registered_locks[lock] = None
    return lock


def _acquire_all_locks() -> None:
    held_locks: dict[threading.RLock, None] = {}
    _forking_thread.held_locks = held_locks
    while True:
        with _registry_lock:
            # The holder of a lock may create another, so the registry stays unlocked while this thread waits.
            pending_locks = [lock for lock in _registered_locks if lock not in held_locks]
            if not pending_locks:
                _registry_lock.acquire()
                held_locks[_registry_lock] = None
                return
        for lock in pending_locks:
            lock.acquire()
            held_locks[lock] = None


def _release_all_locks() -> None:
    while _forking_thread.held_locks:
        _forking_thread.held_locks.popitem()[0].release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_acquire_all_locks, after_in_parent=_release_all_locks, after_in_child=_release_all_locks
    )
