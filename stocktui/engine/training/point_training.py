"""Plans the fit of a point model, and reads what comes back. Only training bars shape the encoding."""

import msgspec
import numpy as np

from stocktui.engine.features import returns, windows
from stocktui.engine.features.history import History
from stocktui.engine.features.scaling import Scaling
from stocktui.engine.forecast.point import Encoding
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import ModelCard
from stocktui.engine.market.bars import Floats
from stocktui.engine.training import split
from stocktui.engine.training.plan import Fitted, Plan
from stocktui.engine.training.recipes import Recipe
from stocktui.errors import StocktuiError

_WHY_LEFT_OUT = {
    "sentiment": "no training bar has a headline",
    "vix": "^VIX could not be had for these bars",
    "yield": "^TNX could not be had for these bars",
}


def plan(history: History, recipe: Recipe, export: bool = True) -> Plan:
    bars = history.bars
    ahead = returns.ahead(bars, np.arange(len(bars)), recipe.horizons)
    inputs, parts = _inputs_and_split(history, recipe, ahead)
    seen = slice(max(parts.train[0] - recipe.window + 1, 0), parts.train[-1] + 1)

    cap = recipe.cap * float(np.nanstd(ahead[parts.train, 0])) / recipe.horizons[0] ** 0.5 or None
    if cap:  # Only what the network learns from: a later crash stays in the target.
        reach = cap * np.sqrt(recipe.horizons)
        ahead[parts.train] = np.clip(ahead[parts.train], -reach, reach)
    unchanged = np.zeros_like(ahead) + (bars.close[:, None] if recipe.target == "price" else 0)
    targets = unchanged * np.exp(ahead) if recipe.target == "price" else ahead

    table = windows.table(history, inputs, recipe.target, cap)
    sound = np.isfinite(table[seen]).all(axis=1)
    closes = bars.close[seen][sound]
    encoding = Encoding(
        inputs=inputs,
        target=recipe.target,
        window=recipe.window,
        horizons=recipe.horizons,
        cap=cap,
        input_scaling=Scaling.fit(recipe.scaler, table[seen][sound]),
        target_scaling=Scaling.fit(recipe.scaler, targets[parts.train]),
        trained_range=(float(closes.min()), float(closes.max())),
    )
    scaled = {
        "rows": encoding.input_scaling.apply(table),
        "targets": encoding.target_scaling.apply(targets),
        "unchanged": encoding.target_scaling.apply(unchanged),
        "scaling": np.array([encoding.target_scaling.centre, encoding.target_scaling.spread]),
    }
    card = ModelCard(
        kind="point",
        recipe=msgspec.to_builtins(recipe),
        symbols=(bars.symbol,),
        interval=bars.interval,
        first_bar=bars.when(seen.start).isoformat(),
        last_bar=bars.when(parts.validation[-1] + max(recipe.horizons)).isoformat(),
        details=msgspec.to_builtins(encoding),
    )
    arrays = {name: array.astype(np.float32) for name, array in scaled.items()}
    examples = split.Examples(arrays, parts, export)
    notes = [f"{name} was left out: {_WHY_LEFT_OUT[name]}" for name in recipe.inputs if name not in inputs]
    if blind := np.count_nonzero(~encoding.sees(bars.close[parts.test])):
        notes.append(
            f"on {blind} of {len(parts.test)} test bars the close is outside the range it was trained on"
        )
    return Plan("stocktui.engine.training.point_fit:fit", examples, card, [parts.test], tuple(notes))


def finish(plan: Plan, fitted: Fitted, history: History) -> tuple[ModelCard, Floats]:
    """The card, with ranges from the validation errors, and the model's quantiles on the test bars."""
    assert fitted.outputs is not None
    encoding, parts, bars = msgspec.convert(plan.card.details, Encoding), plan.data.split, history.bars
    on_validation, on_test = np.split(fitted.outputs, [len(parts.validation)])
    if fitted.outputs.shape[1] == 1:
        points = encoding.quantiles(on_validation, bars.close[parts.validation])[..., 0]
        misses = np.abs(returns.ahead(bars, parts.validation, encoding.horizons) - points)
        encoding = msgspec.structs.replace(encoding, errors=_reaches(misses))
    card = msgspec.structs.replace(plan.card, details=msgspec.to_builtins(encoding))
    return card, encoding.quantiles(on_test, bars.close[parts.test])


def _reaches(misses: Floats) -> tuple[tuple[float, ...], ...]:
    """Even on both sides, so that the median stays the network's own point."""
    sides = 2 * np.array(LEVELS) - 1
    # Weibull's positions give a new error the stated chance of falling inside, however few the old ones.
    reaches = np.sign(sides) * np.quantile(misses, np.abs(sides), axis=0, method="weibull").T
    return tuple(map(tuple, reaches.tolist()))


def _inputs_and_split(history: History, recipe: Recipe, ahead: Floats) -> tuple[tuple[str, ...], split.Split]:
    missing = windows.unavailable(history, recipe.inputs)
    inputs: tuple[str, ...] = tuple(name for name in recipe.inputs if name not in missing)
    if inputs:
        parts = _split(history, recipe, inputs, ahead)
        if not windows.has_news(history)[: parts.train[-1] + 1].any():
            inputs = tuple(name for name in inputs if name != "sentiment")
    if not inputs:
        reasons = "; ".join(_WHY_LEFT_OUT[name] for name in recipe.inputs)
        raise StocktuiError(f"{history.bars.symbol}: no input is left: {reasons}")
    return inputs, parts


def _split(history: History, recipe: Recipe, inputs: tuple[str, ...], ahead: Floats) -> split.Split:
    bars, known = history.bars, np.isfinite(ahead)
    whole = windows.complete(windows.table(history, inputs, recipe.target), bars, recipe.window)
    origins = np.flatnonzero(whole & known[:, 0])
    parts = split.by_time(origins, np.flatnonzero(whole & known.all(axis=1)), recipe)
    if parts.enough:
        return parts
    needed = windows.warm_up(inputs, recipe.target) + recipe.window - 1 + recipe.horizons[0]
    needed += split.fewest_origins(recipe)
    found = f"gaps leave only {len(origins)} whole windows"
    if len(bars) < needed:
        found = f"there are {len(bars)}"
    raise StocktuiError(
        f"{bars.symbol}: {recipe.name} with a window of {recipe.window} needs {needed} bars "
        f"of {bars.interval}, and {found}"
    )
