"""Files that only their owner can read, since they can show what the user holds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any


def open_private(path: str, flags: int) -> int:
    """An opener for `open`, whose new files only their owner can read."""
    return os.open(path, flags, 0o600)


def keep_private(path: Path) -> None:
    """Takes a file from the sight of other users, if it is this user's to change."""
    with suppress(OSError):
        if path.is_file() and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


@contextmanager
def write_whole(path: Path, mode: str = "b", **options: Any) -> Iterator[IO[Any]]:
    """A file to write, in `mode` "b" or "t", that takes the place of `path` only once it is all on disk."""
    draft = path.with_name(f".stocktui-{os.urandom(8).hex()}")
    try:
        with open(draft, f"x{mode}", opener=open_private, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
