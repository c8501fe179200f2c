"""Asks Linux to let each of the browser's threads finish its piece of work."""

from __future__ import annotations

import ctypes
import os
import platform
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Python has no sched_setattr, the only call that sets a time slice. Kernels before 6.12 take the policy alone.
SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
SCHED_ATTR = struct.Struct("IIQiIQQQ")  # size, policy, flags, nice, priority, runtime, deadline, period
SLICE_NS = 10_000_000
DEFAULT_SLICE = 0


@contextmanager
def scheduled_as_batch() -> Iterator[None]:
    """Holds for this thread, and for the threads and processes that it starts meanwhile.

    A load is thousands of small messages between a dozen threads. By default each message may take the core from its
    sender, which costs a tenth of the time. A policy that the user chose stays.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    _schedule(os.SCHED_BATCH, SLICE_NS)
    try:
        yield
    finally:
        _schedule(os.SCHED_OTHER, DEFAULT_SLICE)


def _schedule(policy: int, slice_ns: int) -> None:
    """A refusal, as in some sandboxes, only costs time."""
    if (number := SCHED_SETATTR.get(platform.machine())) and sys.maxsize > 2**32:
        attributes = SCHED_ATTR.pack(SCHED_ATTR.size, policy, 0, os.nice(0), 0, slice_ns, 0, 0)
        ctypes.CDLL(None).syscall(ctypes.c_long(number), 0, attributes, 0)
