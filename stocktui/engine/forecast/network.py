"""A trained network, run by LiteRT."""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

from stocktui.errors import StocktuiError


class Network:
    """A network of one input and one output, run on one example at a time. Threads may share it."""

    def __init__(self, content: bytes) -> None:
        self._lock = threading.Lock()
        try:
            # The default delegate announces itself on stderr, from C++.
            self._interpreter = Interpreter(
                model_content=content,
                experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            )
            self._interpreter.allocate_tensors()
            (self._input,) = self._interpreter.get_input_details()
            (self._output,) = self._interpreter.get_output_details()
        except (ValueError, RuntimeError) as error:
            raise StocktuiError(f"the model's network cannot be run: {error}") from None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one example."""
        return tuple(self._input["shape"][1:].tolist())

    def run(self, examples: Iterable[NDArray[Any]]) -> NDArray[np.float32]:
        """The output for each example, stacked."""
        outputs = []
        for example in examples:
            with self._lock:
                self._interpreter.set_tensor(
                    self._input["index"], np.ascontiguousarray(example[None], np.float32)
                )
                self._interpreter.invoke()
                outputs.append(self._interpreter.get_tensor(self._output["index"]))
        return np.concatenate(outputs) if outputs else np.empty((0, *self._output["shape"][1:]), np.float32)
