"""The dialog that starts a backfill of headlines, which then runs behind whatever screen is in view."""

import threading
from collections.abc import Sequence
from functools import partial

from stocktui.api.backfill import TERMS, BackfillRow, backfill_days, backfill_news
from stocktui.api.rows import Rows
from stocktui.engine.news.progress import NewsProgress
from stocktui.engine.runtime.text import some
from stocktui.tui.screens.page import Page
from stocktui.tui.worker import SerialWorker, toast


def toggle_backfill(page: Page, symbols: Sequence[str]) -> None:
    """Asks how far back to fetch, or stops the backfill that is running."""
    app, state, session = page.app, page.state, page.session

    def check(answer: str) -> str:
        backfill_days(session, answer)
        return answer

    def start(answer: str) -> None:
        state.backfill = stop = threading.Event()
        state.show_task("backfill", f"fetching {some(symbols)}")
        fetch = partial(backfill_news, session, symbols, answer, report, stop.is_set)
        SerialWorker(app, "backfill").run(fetch, finished, failed)

    def report(progress: NewsProgress) -> None:
        app.call_later(state.show_task, "backfill", str(progress))

    def finished(rows: Rows[BackfillRow]) -> None:
        page.report(rows, *(map(str, rows) if rows or rows.failures else ["The backfill was stopped."]))
        end()

    def failed(cause: str) -> None:
        toast(app, cause)
        end()

    def end() -> None:
        state.backfill = None
        state.show_task("backfill", "")

    if state.backfill:
        state.backfill.set()
    elif symbols:
        remark = f"Such as 90d, 6m or 2y. The same key stops it, and it resumes where it stopped. {TERMS}"
        question = f"Fetch {some(symbols)} from Google News, how far back?"
        page.ask(question, check, "2y", example=remark, done=start)
    else:
        state.tell("Add a symbol first.")
