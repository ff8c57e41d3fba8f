"""What Ctrl+P offers: the keys of the screen in view, and the symbols of the list."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from rich.text import Text
from textual.command import DiscoveryHit, Hit, Hits, Provider

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui


class Commands(Provider):
    async def discover(self) -> Hits:
        for label, action in self._actions():
            yield DiscoveryHit(Text(label), action)

    async def search(self, query: str) -> Hits:
        app, matcher = cast("Stocktui", self.app), self.matcher(query)
        choices = list(self._actions())
        choices += [
            (f"{row.symbol}  {row.name}", partial(app.desk.select, row.symbol)) for row in app.desk.rows
        ]
        for label, action in choices:
            if score := matcher.match(label):
                yield Hit(score, Text(label), action)

    def _actions(self) -> Iterator[tuple[str, Callable[[], Any]]]:
        first_keys = {active.binding.id: active for active in reversed(self.screen.active_bindings.values())}
        for node, binding, *_ in reversed(first_keys.values()):
            if binding.id and not binding.id.startswith("list."):
                label = f"{binding.tooltip}  ({self.app.get_key_display(binding)})"
                yield label, partial(self.app.run_action, binding.action, node)
