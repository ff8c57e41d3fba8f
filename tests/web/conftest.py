import contextlib
import os
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest


class Served:
    """`stocktui web`, in a process group of its own as a shell would start it."""

    def __init__(self, *flags, home, cwd=None, upstream="http://127.0.0.1:9"):
        self.home = home
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stocktui", "web", "--port", "0", *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=cwd,
            env=os.environ | {"STOCKTUI_HOME": str(home), "STOCKTUI_UPSTREAM": upstream},
            process_group=0,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.port, self.token, self.origin = parts.port, parts.path.strip("/"), f"http://{parts.netloc}"

    def apps(self):
        return psutil.Process(self.process.pid).children()

    def stop(self):
        """What it printed after the address, and its messages."""
        self.process.terminate()
        return self.process.communicate(timeout=30)


@pytest.fixture
def serve(home):
    pytest.importorskip("textual_serve")
    with contextlib.ExitStack() as started:

        def start(*flags, **options):
            served = Served(*flags, home=home, **options)
            started.callback(served.stop)
            return served

        yield start


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One server for the tests that only knock at it."""
    pytest.importorskip("textual_serve")
    running = Served("--demo", home=tmp_path_factory.mktemp("home"))
    yield running
    running.stop()
