"""Follows what `config.yaml` keeps from being recorded: people expect an edit to hold at once."""

from msgspec.structs import replace

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings


class Limits:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._seen = settings, (0, 0)
        self.problem = ""
        """Why the last edit does not hold."""

    def current(self) -> Settings:
        """With the exclusions and hours of the last good file."""
        home = self._settings.home
        try:
            file = (home / "config.yaml").stat()
        except OSError:  # there is none, or an editor is replacing it
            return self._settings
        if (version := (file.st_mtime_ns, file.st_size)) != self._seen:
            try:
                new, self.problem = load_settings(home), ""
                self._settings = replace(
                    self._settings, exclude=new.exclude, hours=new.hours, timezone=new.timezone
                )
            except (Problem, OSError) as problem:
                self.problem = f"the earlier exclusions and hours stay: {problem}"
            self._seen = version
        return self._settings
