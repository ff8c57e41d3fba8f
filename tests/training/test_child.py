import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from stocktui.engine.runtime.processes import ProcessPool
from stocktui.errors import Cancelled, StocktuiError, UsageError


@pytest.fixture
def closing():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def children(closing):
    return ProcessPool(closing)


def ends_soon(pid):
    for _ in range(300):
        try:
            # Its first thread is a zombie before the others have gone, and until then it seems to be running.
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def test_a_child_is_quiet_and_polite_and_stays_warm(children, capfd, monkeypatch):
    monkeypatch.setattr(sys, "stderr", object())  # As under Textual, it has no file behind it.
    pid = children.call("os:getpid")
    assert children.call("os:write", 1, b"noise") == children.call("os:write", 2, b"noise") == 5
    assert children.call("os:nice", 0) > os.nice(0) or os.nice(0) == 19
    assert children.call("os:getpid") == pid != os.getpid()
    assert capfd.readouterr() == ("", "")


def test_a_failed_job_gives_its_cause_and_leaves_the_child(children):
    pid = children.call("os:getpid")
    with pytest.raises(UsageError, match="no interval"):
        children.call("stocktui.engine.market.intervals:seconds", "daily")
    with pytest.raises(StocktuiError, match="ZeroDivisionError"):
        children.call("operator:truediv", 1, 0)
    assert children.call("os:getpid") == pid


def test_a_killed_child_is_named_as_the_cause_and_replaced(children):
    with pytest.raises(StocktuiError, match=r"was killed \(signal 9\)"):
        children.call("signal:raise_signal", signal.SIGKILL)
    idle = children.call("os:getpid")
    os.kill(idle, signal.SIGKILL)
    assert ends_soon(idle)
    assert children.call("os:getpid") != idle


def test_cancelling_ends_the_child(children):
    pid = children.call("os:getpid")
    with pytest.raises(Cancelled):
        children.call("time:sleep", 600, cancelled=iter([False, True]).__next__)
    assert not psutil.pid_exists(pid)


def test_closing_ends_every_child_and_starts_no_more(children, closing):
    pid = children.call("os:getpid")
    closing.set()
    assert ends_soon(pid)
    with pytest.raises(Cancelled):
        children.call("os:getpid")


def test_a_busy_child_does_not_outlive_a_killed_parent():
    script = """
import os, threading
from stocktui.engine.runtime.processes import ProcessPool
children = ProcessPool(threading.Event())
print(children.call("os:getpid"), flush=True)
children.call("time:sleep", 600, cancelled=lambda: os.kill(os.getpid(), 9))
"""
    parent = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert parent.returncode == -signal.SIGKILL
    assert ends_soon(int(parent.stdout))


def test_modules_in_the_working_folder_are_not_imported(children, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("queue.py").write_text("raise SystemExit(3)")
    assert children.call("operator:add", 1, 2) == 3


def test_a_primed_job_runs_first_and_its_answer_goes_to_nobody(closing):
    pool = ProcessPool(closing)
    pool.warm()
    pool.prime("os:chdir", "/")
    pool.prime("os:no_such_function")
    assert pool.call("os:getcwd") == "/"
