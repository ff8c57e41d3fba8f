import asyncio
import contextlib
import os
import signal
import socket
import sys
import time

import psutil
import pytest

aiohttp = pytest.importorskip("aiohttp")


@contextlib.asynccontextmanager
async def tab(served):
    async with (
        asyncio.timeout(60),
        aiohttp.ClientSession() as client,
        client.ws_connect(f"{served.address}ws?width=100&height=30", origin=served.origin) as connection,
    ):
        yield connection


async def shown(connection, text):
    output = b""
    while text.encode() not in output:
        output += await connection.receive_bytes()


async def started(served):
    while not (apps := served.apps()):
        await asyncio.sleep(0.01)
    return apps[0]


async def closed(connection):
    async for _ in connection:
        pass


def test_a_tab_gets_the_app_in_the_same_mode_until_it_closes(serve, tmp_path):
    for name in ("stocktui", "textual"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    served = serve("--offline", cwd=tmp_path)

    async def visit():
        async with tab(served) as connection:
            await shown(connection, "AAPL")
            (app,) = served.apps()
            assert app.cmdline()[-3:] == ["-m", "stocktui", "--offline"]
            assert served.token not in str([app.cmdline(), app.environ()])
            for nonsense in (
                "{",
                "[]",
                '["stdin", 7]',
                '["stdin", "\\ud800"]',
                '["resize", {"width": null}]',
            ):
                await connection.send_str(nonsense)
            await connection.send_json(["stdin", "?"])
            await shown(connection, "Esc")
        return app

    asyncio.run(visit()).wait(30)
    assert served.process.poll() is None


def test_an_app_that_hangs_is_killed_when_its_tab_closes(serve):
    served = serve("--demo")

    async def visit():
        async with tab(served) as connection:
            await connection.receive_bytes()
            (app,) = served.apps()
            app.suspend()
        return app

    app = asyncio.run(visit())
    app.wait(30)
    assert not app.is_running()


@pytest.mark.parametrize(
    ("number", "painted"), [(signal.SIGINT, False), (signal.SIGTERM, True), (signal.SIGHUP, False)]
)
def test_a_signal_ends_the_server_and_its_apps_quietly(serve, number, painted):
    served = serve("--demo")

    async def visit():
        async with tab(served) as connection:
            app = await started(served)
            if painted:
                await shown(connection, "AAPL")
            os.killpg(served.process.pid, number)
            await closed(connection)
        return app

    app = asyncio.run(visit())
    assert served.process.wait(30) == 0
    assert not app.is_running()
    out, err = served.stop()
    assert (out, len(err.splitlines())) == ("", 1)


def test_an_app_does_not_outlive_a_server_that_is_killed(serve):
    served = serve("--demo")

    async def visit():
        async with tab(served) as connection:
            await shown(connection, "Next day")
            (app,) = served.apps()
            served.process.kill()
            deadline = time.monotonic() + 20
            while is_alive(app) and time.monotonic() < deadline:
                await asyncio.sleep(0.02)
            return is_alive(app)

    assert not asyncio.run(visit())


def is_alive(process):
    """An orphan stays a zombie where nothing reaps it, as in some containers."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_an_app_that_cannot_start_closes_its_tab_and_says_why(serve, home):
    served = serve("--demo")
    (home / "config.toml").write_text("[display]\ntheme = 3\n")

    async def visit():
        async with tab(served) as connection:
            await closed(connection)

    asyncio.run(visit())
    out, err = served.stop()
    assert out == ""
    assert "theme" in err


def test_a_port_in_use_is_named(stocktui):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = stocktui("web", "--port", port)
    assert (result.code, result.out) == (1, "")
    assert f"port {port}: it is in use" in result.err


@pytest.mark.parametrize("port", ["-1", "65536", "http"])
def test_a_port_must_be_one(stocktui, port):
    assert stocktui("web", f"--port={port}").code == 2


def test_without_the_extra_it_says_how_to_install_it(stocktui, monkeypatch):
    monkeypatch.setitem(sys.modules, "textual_serve", None)
    result = stocktui("web")
    assert (result.code, result.out) == (1, "")
    assert 'pip install ".[web]"' in result.err
