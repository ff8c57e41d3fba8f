from contextlib import closing

from stocktui.api.refresh import Focus, Refreshed, RefreshScheduler
from stocktui.api.session import Session


def test_nothing_is_fetched_for_a_symbol_that_the_cursor_is_passing_over():
    focus, more_to_do = Focus("AAPL", ["AAPL"], quoted=True), Refreshed(True, [], [], "", rest=0)
    with closing(Session("offline")) as session:
        scheduler = RefreshScheduler(session)
        assert {"quotes", "bars", "news"} <= set(scheduler.start_due(focus))
        scheduler.wake("bars", "news", after=60)
        for job in ("quotes", "bars", "news"):
            scheduler.finish(job, more_to_do)
        assert set(scheduler.start_due(focus)) & {"quotes", "bars", "news"} == {"quotes"}
