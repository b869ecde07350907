import pytest

from deskstream.streams.catalogue import recognise


@pytest.mark.parametrize(
    ("app", "title", "url", "kind", "subject"),
    [
        ("Code.exe", "● tax.py - billing - Visual Studio Code", "", "Coding", "tax.py (billing)"),
        ("jetbrains-pycharm-ce", "billing – tax.py", "", "Coding", "tax.py (billing)"),
        ("Gnome-terminal", "me@desk: ~/src/billing", "", "Terminal", "~/src/billing"),
        ("WINWORD.EXE", "Offer.docx - Word", "", "Documents", "Offer.docx"),
        ("firefox", "(3) Cats - YouTube — Mozilla Firefox", "", "Video and music", "Cats"),
        ("Chromium", "Meet - Design review - Chromium", "", "Meetings", "Design review"),
        ("chrome", "Fix tax by ada · Pull Request #7 · a/b", "", "Code review", "Fix tax (a/b#7)"),
        ("Safari", "Board", "https://acme.atlassian.net/x", "Planning", "Board"),
        ("Safari", "Board", "https://notgithub.com/", "Browsing", "Board"),
        ("chrome", "教程_哔哩哔哩_bilibili", "", "Video and music", "教程"),
        ("Slack", "Huddle with Sam - Slack", "", "Meetings", "Huddle with Sam"),
        ("微信", "微信", "", "Chat", ""),
    ],
)
def test_kind_and_subject(app, title, url, kind, subject):
    found = recognise(app, title, url)
    assert (found.kind.name, found.subject) == (kind, subject)
