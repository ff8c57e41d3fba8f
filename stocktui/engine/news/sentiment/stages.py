"""The encoder, run by LiteRT in stages of two layers. Each ends in a verdict, so a text can leave early."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from stocktui.engine.news.sentiment.weights import STAGES
from stocktui.errors import StocktuiError

# By stage, the chance of neutral, and that of either side, with which a text leaves. A side needs more, since
# the first stages see that news is bad before they see whose news it is.
SURE_NEUTRAL = (0.9, 0.9, 0.85, 0.8, 0.7, 0)
SURE_SIDE = (0.97, 0.95, 0.9, 0.8, 0.7, 0)


class Reading(NamedTuple):
    """What the encoder made of a text."""

    logits: NDArray[np.float32]  # Negative, neutral, positive.
    depth: int  # The stages that it took.

    @property
    def chances(self) -> NDArray[np.float32]:
        odds = np.exp(self.logits - self.logits.max())
        return np.asarray(odds / odds.sum())

    @property
    def is_sure(self) -> bool:
        bad, neutral, good = self.chances.tolist()
        return bool(neutral >= SURE_NEUTRAL[self.depth - 1] or max(bad, good) >= SURE_SIDE[self.depth - 1])


class EncoderStage:
    """Takes token ids, or the last stage's states, and gives its own states and logits."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._shape: tuple[int, ...] = ()

    @cached_property
    def _network(self) -> tuple[Any, int, int, int]:
        """The interpreter, and the indices of its input, its states and its logits."""
        try:
            interpreter = Interpreter(str(self._path), num_threads=1)
        except ValueError:
            raise StocktuiError(f"{self._path} is missing or damaged: install stocktui again") from None
        logits, states = sorted(interpreter.get_output_details(), key=lambda output: output["shape"][-1])
        return interpreter, interpreter.get_input_details()[0]["index"], states["index"], logits["index"]

    def run(self, tokens: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        interpreter, given, states, logits = self._network
        if tokens.shape != self._shape:
            interpreter.resize_tensor_input(given, tokens.shape)
            interpreter.allocate_tensors()
            self._shape = tokens.shape
        interpreter.set_tensor(given, tokens)
        interpreter.invoke()
        return interpreter.get_tensor(states), interpreter.get_tensor(logits)[0]


class Stages:
    """Runs each text alone and unpadded, so that its score never depends on the others."""

    def __init__(self) -> None:
        self._stages = [EncoderStage(path) for path in STAGES]

    def read(self, texts: Sequence[Sequence[int]], depth: int | None = None) -> list[Reading]:
        """Given a `depth`, every text takes just so many stages."""
        readings = {}
        by_length = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        going: dict[int, NDArray[Any]] = {place: np.array(texts[place], np.int32) for place in by_length}
        # A stage at a time, so that its weights stay in the processor's cache.
        for number, stage in enumerate(self._stages[:depth], 1):
            for place in list(going):
                going[place], logits = stage.run(going[place])
                readings[place] = Reading(logits, number)
                if depth is None and readings[place].is_sure:
                    del going[place]
        return [readings[place] for place in range(len(texts))]
