"""Who may read what in ClickHouse. The engine enforces it, by roles, row policies and views."""

import secrets
import threading
from weakref import WeakSet

from deskstream.infra.clickhouse import READ_ONLY, SETTINGS, ClickHouse

TEAM_VIEWS = ("team_1h", "team_time")
OWN_VIEWS = (
    *("summaries_2min", "summaries_10min", "summaries_1h", "activity", "plans", "actions"),
    *("scenes", "model_calls", "dead_letters"),
)
OWN_TABLES = (
    "stored_scenes",
    *("events", "stored_summaries_2min", "stored_summaries_10min", "stored_summaries_1h"),
    *("stored_plans", "stored_action_results", "stored_model_calls", "stored_dead_letters"),
)
"""Those behind the views. A member sees only their own rows in them."""
HARMLESS = ("one", "numbers", "databases", "tables", "columns", "functions", "time_zones")
LIMITS = {"max_execution_time": 30, "max_memory_usage": 1 << 30, "max_result_bytes": 64 << 20}

_prepared: WeakSet[ClickHouse] = WeakSet()
_lock = threading.Lock()


class Access:
    def __init__(self, store: ClickHouse) -> None:
        self._store, self._db = store, store.database
        self._member, self._analyst = f"{self._db}_member", f"{self._db}_analyst"

    def login_of(self, user: str) -> str:
        """Nobody can log in as it. The API runs the person's queries as it."""
        prefix = f"{self._member}_"
        login = prefix + user.encode().hex()
        with _lock:
            if self._store not in _prepared:
                self._set_up_members(prefix)
                _prepared.add(self._store)
            self._store.execute(
                f"CREATE USER IF NOT EXISTS {login} IDENTIFIED BY '{secrets.token_hex(32)}'"
                f" HOST NONE DEFAULT ROLE {self._member} DEFAULT DATABASE {self._db}"
            )
        return login

    def remove_login(self, user: str) -> None:
        self._store.execute(f"DROP USER IF EXISTS {self._member}_{user.encode().hex()}")

    def add_analyst(self, login: str) -> str:
        """Returns the password. BI tools change settings, and so may, but not past the limits."""
        limits = ", ".join(f"{name} = {n} MIN 1 MAX {n}" for name, n in LIMITS.items())
        self._role(self._analyst, f"readonly = 2 CONST, {limits}", TEAM_VIEWS)
        password = secrets.token_hex(24)
        self._store.execute(
            f"CREATE USER OR REPLACE `{login}` IDENTIFIED BY '{password}'"
            f" DEFAULT ROLE {self._analyst} DEFAULT DATABASE {self._db}"
        )
        return password

    def analysts(self) -> list[str]:
        sql = (
            "SELECT toJSONString(user_name) FROM system.role_grants"
            " WHERE granted_role_name = {role:String} ORDER BY user_name"
        )
        return self._store.documents(str, sql, {"role": self._analyst})

    def remove_analyst(self, login: str) -> None:
        if login in self.analysts():
            self._store.execute(f"DROP USER `{login}`")

    def _set_up_members(self, prefix: str) -> None:
        """The policies come before the grants, so that a crash in between shows nobody's rows."""
        self._store.execute(f"CREATE ROLE IF NOT EXISTS {self._member}")
        own = f"user = unhex(substring(currentUser(), {len(prefix) + 1}))"
        tables = ", ".join(f"{self._db}.{table}" for table in OWN_TABLES)
        for name, on, rule in (
            ("others", f"{tables}, system.*", "1 TO ALL EXCEPT"),
            ("own", tables, f"{own} TO"),
            # The embedded engine asks for no grant on these, and some show others' queries.
            ("nothing", "system.*", "0 TO"),
            ("harmless", ", ".join(f"system.{table}" for table in HARMLESS), "1 TO"),
        ):
            self._store.execute(
                f"CREATE ROW POLICY IF NOT EXISTS {name} ON {on} USING {rule} {self._member}"
            )
        settings = {**SETTINGS, **READ_ONLY, **LIMITS, "readonly": 1}
        fixed = ", ".join(f"{name} = {value!r} CONST" for name, value in settings.items())
        self._role(self._member, fixed, (*TEAM_VIEWS, *OWN_VIEWS, *OWN_TABLES))

    def _role(self, role: str, settings: str, readable: tuple[str, ...]) -> None:
        self._store.execute(f"CREATE ROLE IF NOT EXISTS {role}")
        self._store.execute(f"ALTER ROLE {role} SETTINGS {settings}")
        rights = ", ".join(f"SELECT ON {self._db}.{name}" for name in readable)
        self._store.execute(f"GRANT {rights} TO {role}")
