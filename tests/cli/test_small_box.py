import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_command_that_asks_many_sources_at_once_runs_in_512_mb(yahoo):
    bars = yahoo.listings["MSFT"].bars
    bars.iloc[-1, :4] = round(1.09 * bars["close"].iloc[-2], 2)
    command = ["sh", "-c", 'ulimit -v 524288 && exec "$0" -m stocktui today', sys.executable]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "MSFT" in run.stdout and yahoo.asked("news.google.com")
