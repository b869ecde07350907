"""Settings: `config.yaml` in the home folder, overridden by `DESKSTREAM_*` variables."""

import getpass
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs

from deskstream.infra import team
from deskstream.infra.errors import Problem
from deskstream.infra.hotkeys import read_hotkey
from deskstream.infra.team import Cluster, Membership, Server
from deskstream.infra.working_hours import is_within, read_hours
from deskstream.infra.zones import machine_zone, zone_named
from deskstream.schemas.fields import Language, Name

EXCLUSION_KINDS = ("app", "title", "url")


def read_exclusion(entry: str) -> tuple[str, str]:
    """Its kind, which is empty for a plain word, and its text."""
    if named := re.fullmatch(r"(app|title|url) ?[:：](.*)", entry.strip(), re.I | re.S):
        return named[1].lower(), named[2].strip()
    return "", entry


def _machine_language() -> Language:
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG")
    return "zh" if (locale or "").startswith("zh") else "en"


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """What `config.yaml` may hold."""

    kafka: str = ""
    clickhouse: str = ""
    model: str = ""
    daily_tokens: Annotated[int, msgspec.Meta(ge=0)] = 300_000
    """For each person. Replays have their own budget."""
    model_timeout: Annotated[float, msgspec.Meta(gt=0)] = 120
    keyframes: Literal["auto", "always", "never"] = "auto"
    share_images: bool = False
    """Whether a desktop may send its keyframes to Kafka."""
    keep_days: Annotated[int, msgspec.Meta(ge=1, le=3650)] = 30
    """For frames, dead letters and prompt logs, from their arrival."""
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8420
    bind: str = ""
    """The address on which a team's API listens, if its host's name does not tell."""
    metrics: str = ""
    """The host:port on which a long-running command answers /metrics and /health."""
    user: Name = msgspec.field(default_factory=getpass.getuser)
    timezone: str = ""
    language: Language = msgspec.field(default_factory=_machine_language)
    exclude: tuple[Name, ...] = ()
    """Plain words, and entries that start with `app:`, `title:` or `url:`."""
    hours: str = ""
    """When capture records, such as `Mon-Fri 09:00-18:00`. Empty is always."""
    area: Literal["window", "screen"] = "window"
    hotkey: str = "ctrl+alt+s"
    """Sends a region of the screen to the action planner. `none` is off."""
    tray: bool = True
    cpu_percent: Annotated[float, msgspec.Meta(gt=0, le=100)] = 3
    """Of one core, for reading the screen."""
    spool_megabytes: Annotated[int, msgspec.Meta(ge=1)] = 500
    activitywatch_port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0
    """Where ActivityWatch's watchers may report. 0 is off."""
    notifications: bool = False
    """Whether capture hands desktop notifications to the action planner."""
    caldav: str = ""
    """The URL of a calendar that confirmed events also go to."""


class Settings(Config, frozen=True, kw_only=True):
    home: Path
    server: Server | None = None
    """Set on the machines that run a team."""
    membership: Membership | None = None
    """Set on a desktop that has joined one."""

    def cluster(self) -> Cluster:
        if not (own := self.server or self.membership):
            return Cluster(self.kafka)
        cluster = Cluster(self.kafka, own.kafka_user, own.kafka_password, own.ca)
        return cluster._replace(mechanism="PLAIN") if self.server else cluster

    def team_server(self) -> Server:
        if self.membership:
            raise Problem("only the team's operator can do that, on its server")
        if not self.server:
            raise Problem(
                "this machine runs no team; run `deskstream setup`, or set DESKSTREAM_TEAM"
                " to the folder that it made"
            )
        return self.server

    def zone(self) -> str:
        return self.timezone or machine_zone()

    def is_working_time(self, now: datetime) -> bool:
        return not self.hours or is_within(self.hours, now.astimezone(zone_named(self.zone())))

    def folder(self, name: str) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.home / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path


def team_folder(home: Path) -> Path:
    return Path(os.environ.get("DESKSTREAM_TEAM") or home / "team").expanduser().absolute()


def load_settings(home: Path | None = None) -> Settings:
    named = home or os.environ.get("DESKSTREAM_HOME") or platformdirs.user_data_dir("deskstream")
    home = Path(named).expanduser().absolute()
    config = Config()
    if (file := home / "config.yaml").exists():
        from deskstream.infra.yaml_files import read_yaml

        config = read_yaml(file, Config)
    fields = msgspec.structs.asdict(config)
    for field in msgspec.structs.fields(Config):
        variable = f"DESKSTREAM_{field.name.upper()}"
        if field.name != "exclude" and (text := os.environ.get(variable, "").strip()):
            try:
                fields[field.name] = msgspec.convert(text, field.type, strict=False)
            except msgspec.ValidationError as error:
                raise Problem(f"{variable}={text}: {error}") from None
    if fields["timezone"]:
        try:
            zone_named(fields["timezone"])
        except Problem as problem:
            raise Problem(f"the `timezone` setting: {problem}") from None
    if fields["hours"]:
        read_hours(fields["hours"])
    if fields["hotkey"].lower() in ("", "none", "off", "false", "no"):
        fields["hotkey"] = ""
    else:
        read_hotkey(fields["hotkey"])
    server, membership = (team.load(kind, team_folder(home)) for kind in (Server, Membership))
    if isinstance(server, Server):
        fields["kafka"] = fields["kafka"] or server.kafka
        return Settings(home=home, server=server, **fields)
    if isinstance(membership, Membership):
        fields |= {"kafka": membership.kafka, "user": membership.user, "clickhouse": ""}
        fields["share_images"] = membership.sends == "images"
        return Settings(home=home, membership=membership, **fields)
    return Settings(home=home, **fields)
