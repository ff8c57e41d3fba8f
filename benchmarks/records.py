"""Two records that the product quotes: its ranges on report days, and straddles beside its moves."""

import numpy as np
import pandas as pd
from rivals import report_chance

from stocktui.engine.features import returns
from stocktui.engine.forecast.moves import mean_move
from stocktui.engine.forecast.reports import report_moves

BANDS = [0, 0.92, 1.14, np.inf]  # About a fifth of days lie in each outer one.
LONGEST_OPTION = 33  # Bars, in the 48 days that the options behind the implied volatilities ran at most.


def report_days(model, histories, unseen, first):
    """The rows of `stocktui earnings`, pooled. Then its figure for the next report, from further off."""

    def counted(history):
        reports = [report for report in history.earnings or () if report.day >= first]
        return [each for each in report_moves(model, history, *reports) if each.counts]

    def line(name, pairs):
        held = sum(said.low <= came.move <= said.high for said, came in pairs)
        sizes = np.mean([(said.forecast_move, abs(came.move)) for said, came in pairs], axis=0)
        print(f"{name:30}{len(pairs):8}{held:8}{held / len(pairs):8.1%}{sizes[0]:10.2f}{sizes[1]:8.2f}")

    moves = {history.bars.symbol: counted(history) for history in histories}
    print(f"\n{'':30}{'reports':>8}{'80% held':>16}{'said %':>10}{'came':>8}")
    line(
        f"all {sum(map(bool, moves.values()))} companies",
        [(one, one) for own in moves.values() for one in own],
    )
    line("those not trained on", [(one, one) for history in unseen for one in moves[history.bars.symbol]])
    for bars in (5, 20, 55):
        pairs = []
        for history in unseen:
            for came in moves[history.bars.symbol]:
                earlier = history[: max(len(history.bars.between(end=came.report.day)) - bars, 1)]
                pairs.append((*report_moves(model, earlier, came.report), came))
        line(f"the same, {bars} bars before", [pair for pair in pairs if pair[0].forecast_move])


def straddles(model, histories, origins, implied):
    """The moves that came over the moves that were priced, by how the price stood to the model's move."""
    frames = []
    for history, own in zip(histories, origins, strict=True):
        horizons = [10, 20]
        columns = {
            "priced": implied.daily(history)[own, None] * np.sqrt(np.multiply(horizons, 2 / np.pi)),
            "model": mean_move(model.quantiles(history, own, horizons)),
            "came": abs(np.expm1(returns.ahead(history.bars, own, horizons))),
            "bars": np.array([horizons]),
            "month": history.bars.days[own, None].astype("M8[M]").astype(int),
            # Each option's own expiry is not known, and so neither is the share of a report in its price.
            "clear": report_chance(history, own, LONGEST_OPTION)[:, None] == 0,
        }
        frames.append(
            pd.DataFrame(
                dict(zip(columns, map(np.ravel, np.broadcast_arrays(*columns.values())), strict=True))
            )
        )
    table = pd.concat(frames, ignore_index=True).dropna()
    table["band"] = pd.cut(table.priced / table.model, BANDS)
    table = pd.concat([table.assign(days="all"), table[table.clear].assign(days="no report")])
    print("\ndays      bars    priced/model   count  came/priced    95% interval  came/model")
    random = np.random.default_rng(0)
    for (days, bars, band), rows in table.groupby(["days", "bars", "band"]):
        # Symbols move together and spans overlap, so whole months are drawn.
        months = rows.groupby("month")[["came", "priced"]].sum().to_numpy()
        came, priced = months[random.integers(len(months), size=(2_000, len(months)))].sum(axis=1).T
        low, high = np.quantile(came / priced, [0.025, 0.975])
        ratios = (rows.came.sum() / rows[name].sum() for name in ("priced", "model"))
        print(
            f"{days:10}{bars:4}{band!s:>16}{len(rows):8}{next(ratios):13.2f}{low:10.2f}{high:6.2f}{next(ratios):12.2f}"
        )
