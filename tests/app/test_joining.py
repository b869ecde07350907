"""What a desktop does with invitations and credentials, with no team running."""

import os
import pty
import quopri
import textwrap

import pytest

from deskstream.app.team.invitations import invite, read_invitation
from deskstream.infra.errors import Problem
from deskstream.infra.team_setup import set_up_team


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return set_up_team(tmp_path_factory.mktemp("team"), "127.0.0.1", 9092, 8421)


@pytest.mark.parametrize("user", ["ada", "李 雷", "O'Neil ~?"])
def test_an_invitation_survives_mail_and_chat(server, user):
    line = invite(server, user)
    pieces = textwrap.wrap(line, 72)
    for text in (
        f"Hi,\r\n\r\nrun deskstream join {line}\r\n\r\n-- \r\nThanks, Bob",
        "".join(f"> > {piece}\n" for piece in pieces),
        "\u200b".join(pieces[:4]) + "\xad".join(pieces[4:]),
        quopri.encodestring(line.encode()).decode(),
        f"<{line}>",
        f"“{line}”。".replace("deskstream1-", "Deskstream1\N{NON-BREAKING HYPHEN}"),
    ):
        assert read_invitation(text) == read_invitation(line)
    for text in "", "hello", line[:-9], line[:100] + line[104:]:
        with pytest.raises(Problem, match="whole invitation"):
            read_invitation(text)


def test_a_wrapped_invitation_can_be_pasted_at_the_prompt(server, deskstream):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{textwrap.fill(invite(server, 'ada'))}\ntime\nn\nn\nn\n".encode())
    shown = deskstream.run("join", stdin=terminal, status=1).stdout
    assert "as ada" in shown and "sends: time" in shown


def test_damaged_credentials_are_named_with_the_way_out(deskstream):
    (deskstream.home / "team").mkdir()
    (deskstream.home / "team/desktop.json").write_text('{"kafka": "')
    assert "join again" in deskstream.run("leave", "--yes", status=1).stderr
