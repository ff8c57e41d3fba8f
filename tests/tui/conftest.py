import asyncio
from contextlib import asynccontextmanager

import pytest
from textual.events import Key
from textual.keys import _character_to_key

from stocktui.tui.launch import build

DEFAULT = ["AAPL", "GOOG", "MSFT", "AMZN", "NVDA"]


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if asyncio.iscoroutinefunction(pyfuncitem.obj):
        asyncio.run(
            pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames})
        )
        return True
    return None


class Trader:
    """Someone at the keyboard."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: not self.app.keyboard.busy)

    async def burst(self, *keys):
        """Keys that all arrive at once. A key is a character, or Textual's name for it."""
        for key in keys:
            self.app.post_message(Key(_character_to_key(key), key) if len(key) == 1 else Key(key, None))
        await self.pilot.pause()
        await self.until(lambda: not self.app.keyboard.busy)

    async def type(self, text):
        """Replaces what the field holds, and accepts it."""
        await self.until(lambda: self.app.screen.query("Input"))
        self.app.screen.query_one("Input").value = text
        await self.pilot.pause()
        await self.pilot.press("enter")

    async def until(self, condition, seconds=20):
        async with asyncio.timeout(seconds):
            while not condition():
                await self.pilot.pause(0.01)

    async def sees(self, *words, seconds=20):
        try:
            await self.until(lambda: all(word in self.screen for word in words), seconds)
        except TimeoutError:
            pytest.fail(f"{words} not on the screen:\n{self.screen}")

    async def settled(self, seconds=20):
        """Until no worker is left, twice running, since one can start another."""
        for _ in range(2):
            await self.pilot.pause(0.02)
            await self.until(lambda: not len(self.app.workers), seconds)

    def symbols(self):
        return [row.symbol for row in self.app.state.rows]


@pytest.fixture
def opened(caplog):
    @asynccontextmanager
    async def open_app(mode="live", size=(80, 24), symbols=()):
        async with build(mode, symbols).run_test(size=size, notifications=True) as pilot:
            yield Trader(pilot)
        assert [
            record.getMessage() for record in caplog.records if record.name == "stocktui.tui.worker"
        ] == []

    return open_app
