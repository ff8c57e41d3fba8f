import asyncio
import contextlib

import pytest

chromium = pytest.importorskip("tests.web.chromium", exc_type=ModuleNotFoundError)
pytestmark = pytest.mark.skipif(not chromium.PROGRAM, reason="there is no chromium on PATH")


@contextlib.asynccontextmanager
async def tunnel(port):
    """Another local port that leads to `port`, as `ssh -L` makes."""

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def forward(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        with contextlib.suppress(asyncio.CancelledError):  # The browser keeps idle connections to the end.
            await asyncio.gather(copy(near_reader, far_writer), copy(far_reader, near_writer))

    with contextlib.closing(await asyncio.start_server(forward, "127.0.0.1", 0)) as server:
        yield server.sockets[0].getsockname()[1]


def test_keys_lead_to_a_forecast_through_a_tunnel(serve):
    served = serve("--demo")

    async def visit():
        async with tunnel(served.port) as port, chromium.blank_page() as page:
            address = f"http://localhost:{port}/{served.token}/"
            await page.open(address)
            await page.shows(r"Next day, 80%.*\n.AAPL .* \d+\.\d+ [─●]+ \d+\.\d+")
            await page.press("j")
            await page.shows("▸AMZN")
            await page.press("2")
            await page.shows("(?s)AMZN.*80% range")
            assert await page.value("[...document.fonts].map(font => font.status)+''") == "loaded"

            await page.press("q")
            await page.until("document.querySelector('#closed').checkVisibility()")
            assert not served.apps()
            await page.press("Enter")
            await page.until("document.body?.matches('.-first-byte:not(.-closed)')")
            (app,) = served.apps()

            requests = [sent["request"] for sent in page.heard("Network.requestWillBeSent")]
            assert requests
            assert all(request["url"].startswith((address, "data:")) for request in requests)
            assert not any(request["headers"].get("Referer") for request in requests)
            logs = [log["entry"] for log in page.heard("Log.entryAdded")]
            errors = {log["text"] for log in logs if log["level"] == "error"}
            assert not errors
            assert not page.heard("Runtime.exceptionThrown")

            await page.call("Page.close")
            await asyncio.to_thread(app.wait, 30)

    asyncio.run(visit())


def test_a_new_tab_takes_keys_at_once_and_pastes(serve):
    served = serve("--demo")

    async def visit():
        async with chromium.blank_page() as page:
            await page.open(served.address.removesuffix("/"), typing="+tesla")
            await page.shows("(?s)Add to the list.*tesla")
            for key in ("Escape", "6", "+"):
                await page.press(key)
            await page.paste("AAPL 10 100")
            await page.shows("(?s)Add a transaction.*AAPL 10 100")

    asyncio.run(visit())


def test_an_alert_shows_in_the_tabs_title_until_a_key(serve, yahoo, stocktui):
    stocktui("alerts", "add", "AAPL", "above", "1")
    served = serve(upstream=yahoo.url)

    async def visit():
        async with chromium.blank_page() as page:
            await page.open(served.address)
            await page.until("document.title.startsWith('● AAPL is at')")
            await page.press("7")
            assert await page.value("document.title") == "stocktui"

    asyncio.run(visit())
