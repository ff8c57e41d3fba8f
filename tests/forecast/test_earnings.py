from datetime import date

import pytest

from stocktui.engine.market.earnings import Report
from tests.forecast.series import FRIDAY, quarterly, wander, width

WEDNESDAY = date(2026, 4, 1)  # Three bars after FRIDAY.


@pytest.fixture
def steps(service):
    return lambda earnings: service.as_of(wander(earnings=earnings), None).steps


@pytest.mark.parametrize(
    ("report", "first"),
    [
        (Report(WEDNESDAY, "before_open"), 3),
        (Report(WEDNESDAY, "after_close"), 4),
        (Report(WEDNESDAY, "unknown"), 3),
        (Report(WEDNESDAY, "unknown", estimated=True), 3),
        (Report(FRIDAY, "after_close"), 1),
        (Report(FRIDAY, "unknown"), 1),
    ],
)
def test_the_next_date_alone_widens_the_range_from_its_reaction_on(steps, report, first):
    dated, plain = steps((report,)), steps(())
    assert [step.earnings for step in dated] == [horizon >= first for horizon in range(1, 21)]
    assert width(dated[first - 1]) > 1.1 * width(plain[first - 1])
    assert width(dated[-1]) > width(plain[-1])
    if first > 1:
        assert width(dated[0]) == pytest.approx(width(plain[0]), rel=0.1)


def test_doubt_about_the_hour_or_the_day_widens_by_less(steps):
    monday = date(2026, 3, 30)
    reports = (Report(monday, "before_open"), Report(monday), Report(monday, estimated=True))
    sure, no_hour, estimated = (width(steps((report,))[0]) for report in reports)
    assert sure > no_hour > estimated > width(steps(())[0])
    assert sure > 1.4 * width(steps(())[0])


@pytest.mark.parametrize(
    ("earnings", "expected"),
    [
        (None, (None, None)),
        ((), (False, False)),
        (quarterly(date(2026, 6, 1)), (False, False)),
        (quarterly(date(2026, 3, 20)), (False, False)),
        (quarterly(date(2026, 1, 30)), (False, None)),  # The next may come within 20 days.
        (quarterly(date(2025, 10, 1)), (None, None)),  # The list has run out.
        ((Report(date(2026, 12, 1)),), (None, None)),  # Or has yet to begin.
        ((*quarterly(date(2026, 1, 5)), Report(date(2026, 7, 6))), (None, None)),  # April's is missing.
        (quarterly(date(2026, 7, 6), 9)[::2], (False, False)),  # It reports twice a year.
    ],
)
def test_dates_count_as_known_only_where_none_can_be_missing(steps, earnings, expected):
    found = steps(earnings)
    assert (found[0].earnings, found[-1].earnings) == expected


def test_the_forecast_names_the_report_and_its_drivers_lead_with_it(service):
    history = wander(earnings=(Report(date(2025, 12, 26), "after_close"), Report(FRIDAY, "after_close")))
    forecast = service.as_of(history, None)
    found = service.drivers(history, forecast)
    assert forecast.report == history.earnings[-1]
    assert found.drivers[0].words == "an earnings report"
    assert found.drivers[0].effect > 0.3
    assert found.width > 1.3
