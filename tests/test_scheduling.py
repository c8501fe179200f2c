import os
import subprocess
import sys

import pytest

from gates.capture.scheduling import scheduled_as_batch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the policy")


def in_a_process(*lines):
    """A thread cannot always get back a priority that it gave up."""
    head = "import os, subprocess\nfrom gates.capture.scheduling import scheduled_as_batch\n"
    run = subprocess.run([sys.executable, "-c", head + "\n".join(lines)], capture_output=True, text=True, check=True)
    return [int(number) for number in run.stdout.split()]


def test_what_is_started_meanwhile_runs_as_a_batch():
    with scheduled_as_batch():
        assert in_a_process("print(os.sched_getscheduler(0))") == [os.SCHED_BATCH]


def test_the_caller_gets_its_policy_back_and_stays_as_nice():
    show = "print(os.sched_getscheduler(0), os.nice(0) - before)"
    seen = in_a_process(
        "os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))",
        "before = os.nice(3)",
        f"with scheduled_as_batch(): {show}",
        show,
    )
    assert seen == [os.SCHED_BATCH, 0, os.SCHED_OTHER, 0]


def test_a_policy_that_the_user_chose_stays():
    show = "print(os.sched_getscheduler(0))"
    seen = in_a_process(
        "os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))", f"with scheduled_as_batch(): {show}", show
    )
    assert seen == [os.SCHED_IDLE] * 2
