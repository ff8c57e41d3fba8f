"""Where stocktui keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    """The paths of the settings, the data, the caches and the log."""

    config: Path
    data: Path
    cache: Path
    log: Path

    @classmethod
    def at(cls, folder: Path) -> "Home":
        return cls(folder / "config.toml", folder, folder / "cache", folder / "logs" / "stocktui.log")

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> "Home":
        """The home in `folder`, else in `STOCKTUI_HOME`, else in the platform's folders."""
        if folder := folder or os.environ.get("STOCKTUI_HOME"):
            return cls.at(Path(folder).expanduser().absolute())
        import platformdirs

        dirs = platformdirs.PlatformDirs("stocktui", appauthor=False)
        return cls(
            dirs.user_config_path / "config.toml",
            dirs.user_data_path,
            dirs.user_cache_path,
            dirs.user_log_path / "stocktui.log",
        )

    @property
    def store(self) -> Path:
        return self.data / "store.sqlite"

    @property
    def models(self) -> Path:
        return self.data / "models"
