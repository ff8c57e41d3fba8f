"""Saved models. Each is one zip file: a JSON card, a LiteRT network and any weights to refit from."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from stocktui.engine.forecast import store
from stocktui.engine.forecast.result import BUILT_IN, DEFAULT
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError, UsageError
from stocktui.private_files import write_whole

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 2
SUFFIX = ".model"
SHIPPED = Path(__file__).parents[2] / "assets" / f"{DEFAULT}{SUFFIX}"
_OLD_AFTER = 180  # Days since training.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


class ModelCard(msgspec.Struct, frozen=True, kw_only=True):
    """What a saved model was trained on, and how."""

    format: int = FORMAT
    name: str = ""  # Always the file's name.
    kind: Literal["point", "range"]
    recipe: dict[str, Any]
    symbols: tuple[str, ...]
    interval: str
    first_bar: str  # ISO: a date, or a time for intraday bars.
    last_bar: str  # The last that training or validation saw.
    trained: datetime | None = None
    details: dict[str, Any] = {}  # What this kind of model needs in order to run, such as its scaling.
    scores: tuple[dict[str, Any], ...] = ()  # The rows that `train` printed.

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.last_bar)

    @property
    def cutoff(self) -> date:
        moment = datetime.fromisoformat(self.last_bar)
        return moment if moment.tzinfo else moment.date()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The recipe's inputs, less any that were not available."""
        return tuple(self.details.get("inputs", self.recipe.get("inputs", ())))

    def is_old(self, now: datetime) -> bool:
        return self.trained is not None and (now.date() - self.trained.date()).days > _OLD_AFTER


class _Format(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class SavedModel:
    """The contents of a model's file."""

    card: ModelCard
    network: bytes
    packed_weights: bytes = b""

    @classmethod
    def of(cls, card: ModelCard, network: bytes, weights: "list[NDArray[Any]]") -> "SavedModel":
        import numpy as np

        packed = io.BytesIO()
        for array in weights:
            np.save(packed, array, allow_pickle=False)
        return cls(card, network, packed.getvalue())

    def weights(self) -> "list[NDArray[Any]]":
        """The weights, in the order of Keras's `get_weights`."""
        import numpy as np

        packed, arrays = io.BytesIO(self.packed_weights), []
        try:
            while packed.tell() < len(self.packed_weights):
                arrays.append(np.load(packed, allow_pickle=False))
        except ValueError as error:
            raise StocktuiError(f"cannot read the weights of {self.card.name}: {error}") from None
        return arrays


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(f"'{printable(name[:60])}' is no name: use letters, digits, '.', '_' and '-'")


def read(path: Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.MODEL_BYTES:
                raise StocktuiError(
                    f"cannot read the model {path}: it is over {limits.MODEL_BYTES // limits.MB} MB"
                )
            text = archive.read("card.json")
            if msgspec.json.decode(text, type=_Format).format > FORMAT:
                raise StocktuiError(f"{path} is from a newer stocktui: upgrade to use it")
            card = msgspec.structs.replace(msgspec.json.decode(text, type=ModelCard), name=path.stem)
            return SavedModel(card, archive.read("network.tflite"), archive.read("weights.npy"))
    except OSError as error:
        raise StocktuiError(f"cannot read the model {path}: {error.strerror or 'it is damaged'}") from None
    except (EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise StocktuiError(f"cannot read the model {path}: it is damaged, or is no model") from None


def write(path: Path, saved: SavedModel) -> None:
    """Writes a model's file, which is then either whole or as it was."""
    parts = {
        "card.json": msgspec.json.format(msgspec.json.encode(saved.card)),
        "network.tflite": saved.network,
        "weights.npy": saved.packed_weights,
    }
    if sum(map(len, parts.values())) > limits.MODEL_BYTES:
        raise StocktuiError(
            f"the model is over {limits.MODEL_BYTES // limits.MB} MB, too large to keep: lower units"
        )
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with write_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, content in parts.items():
                archive.writestr(zipfile.ZipInfo(name), content)
    except OSError as error:
        raise StocktuiError(f"cannot save the model as {path}: {error.strerror or error}") from None


class SavedModels:
    """The user's models, and which symbol uses which."""

    def __init__(self, folder: Path, db: Database) -> None:
        self._folder = folder
        self._db = db

    def path(self, name: str) -> Path:
        check_name(name)
        return self._folder / f"{name}{SUFFIX}"

    def names(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob(f"*{SUFFIX}") if _NAME.fullmatch(path.stem))

    def cards(self, note: Note = no_note) -> list[ModelCard]:
        """Every model's card, newest first. A file that cannot be read is named to `note`."""
        cards = []
        for name in self.names():
            try:
                cards.append(self.load(name).card)
            except StocktuiError as error:
                note(str(error))
        return sorted(cards, key=lambda card: card.trained.timestamp() if card.trained else 0, reverse=True)

    def load(self, name: str) -> SavedModel:
        return read(self._existing(name))

    def is_free(self, name: str) -> bool:
        return name not in BUILT_IN and not self.path(name).exists()

    def add(self, name: str, saved: SavedModel) -> SavedModel:
        """Saves a model under `name` or, if that is taken, `name-2` and so on. None is ever overwritten."""
        with self._db.edit():  # As a lock: another process may want the same name.
            name = next(filter(self.is_free, (name if n == 1 else f"{name}-{n}" for n in count(1))))
            saved = replace(saved, card=msgspec.structs.replace(saved.card, name=name))
            store.retire(self._db, name)
            write(self.path(name), saved)
        return saved

    def delete(self, name: str) -> None:
        """Deletes a model. Symbols that used it go back to the default."""
        path = self._existing(name)
        with self._db.edit() as connection:
            connection.execute("DELETE FROM chosen_models WHERE model = ?", [name])
            try:
                path.unlink()
            except OSError as error:
                raise StocktuiError(f"cannot delete {path}: {error.strerror}") from None

    def use(self, symbol: str, name: str) -> None:
        if name not in BUILT_IN and (interval := self.load(name).card.interval) != "1d":
            raise StocktuiError(
                f"{name} was trained on {interval} bars, and a symbol's own forecast is daily"
            )
        with self._db.edit() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO chosen_models (symbol, model) VALUES (?, ?)", [symbol.upper(), name]
            )

    def stop_using(self, symbol: str) -> None:
        with self._db.edit() as connection:
            connection.execute("DELETE FROM chosen_models WHERE symbol = ?", [symbol.upper()])

    def chosen(self) -> dict[str, str]:
        """The model of each symbol that does not use the default."""
        return dict(self._db.read("SELECT symbol, model FROM chosen_models"))

    def _existing(self, name: str) -> Path:
        if not self.path(name).exists():
            raise StocktuiError(f"no saved model is called {name}")
        return self.path(name)
