"""A team's task file, as people type it."""

import pytest

from deskstream.agents.directory import named
from deskstream.infra.errors import Problem
from deskstream.streams.importers.directory import read_team_tasks


@pytest.mark.parametrize("aliases", ["[计费, 账单]", "计费, 账单", "[计费，账单]", "计费、账单"])
def test_every_alias_counts_however_the_list_is_typed(tmp_path, aliases):
    (file := tmp_path / "team.yaml").write_text(f"tasks:\n- name: Billing\n  aliases: {aliases}")
    assert all(named(read_team_tasks(file).tasks, alias) for alias in ("计费", "账单"))


@pytest.mark.parametrize("other", ["{name: Tax, aliases: [invoices]}", "Invoices"])
def test_a_name_for_two_tasks_is_refused(tmp_path, other):
    (file := tmp_path / "team.yaml").write_text(f"tasks: [{{name: A, aliases: Invoices}}, {other}]")
    with pytest.raises(Problem, match="'invoices' stands for two tasks"):
        read_team_tasks(file)
