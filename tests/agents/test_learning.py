"""What a label teaches, and what it leaves alone."""

from tests.support.events import at, focus, label, screen

DAY = 1440


def names(stages, after):
    stretches = (s for row in stages.rows("2min") for s in row.stretches if s.start >= at(after))
    return {s.title: (s.category_name, s.basis) for s in stretches}


def visits(start, *windows):
    return [focus(start + n, start + n + 1, app, title) for n, (app, title) in enumerate(windows)]


def test_one_correction_reaches_only_what_resembles_it(stages):
    taught = [focus(0, 8, title="ledger.py - kestrel"), focus(8, 8.2, "Slack", "general")]
    later = visits(
        DAY,
        ("Code", "ledger.py - kestrel"),
        ("Code", "export.py - kestrel"),
        ("Code", "main.py - website"),
        ("Slack", "general"),
    )
    stages.deliver(
        [focus(-60, -59, title="ledger.py - kestrel"), *taught, label(0, 9, "Audit"), *later]
    )

    assert names(stages, DAY) == {
        "ledger.py - kestrel": ("Audit", "learned"),
        "export.py - kestrel": ("Audit", "inferred"),
        "main.py - website": ("Coding", "catalogue"),
        "general": ("Chat", "catalogue"),
    }
    assert stages.rows("2min")[0].category_name == ["Coding"], "learning looks backward only"


def test_a_lesson_reaches_closed_windows_only_by_replay(stages):
    work = [focus(0, 8), focus(100, 102)]
    stages.deliver(work, now=at(200))
    stages.deliver([label(0, 8, "Audit")], now=at(300))
    stages.deliver([*work, focus(400, 402)], now=at(500))
    assert [row.category_name for row in stages.rows("2min")[4:]] == [["Coding"], ["Audit"]]

    replay = focus(0, 500) | {"type": "replay", "at": at(600).isoformat(), "replay": "r"}
    revised = stages.deliver([replay], now=at(600))

    assert (revised[0].window_start, {row.cause for row in revised}) == (at(100), {"replay"})
    assert {row.category_name[0] for row in stages.rows("2min")} == {"Audit"}


def test_a_later_correction_undoes_an_earlier_ones_lesson(stages):
    first, second = label(0, 8, "Wrong", at=10), label(0, 8, "Right", at=20)
    stages.deliver([focus(0, 8), second, first, focus(100, 102)])

    assert {row.category_name[0] for row in stages.rows("2min")} == {"Right"}


def test_with_many_labels_text_and_surroundings_name_what_titles_cannot(stages):
    history = []
    for n, project in enumerate(["kestrel", "osprey", "heron", "plover"]):
        start, title = n * 130, f"{project} plan.docx"
        words = " ".join(f"{project}{suffix}" for suffix in ("ish", "oid", "ium", "ard", "ent"))
        history += [focus(start, start + 125, "Word", title), label(start, start + 130, project)]
        history += [screen(start + 1, words, "Word", title)]
    stages.deliver(
        [
            *history,
            *visits(DAY, ("Word", "osprey plan.docx"), ("firefox", "Something new")),
            *visits(DAY + 2, ("firefox", "Cats - YouTube")),
            *visits(DAY + 200, ("Word", "Document1")),
            screen(DAY + 200, "heronish heronoid heronium", "Word", "Document1"),
            *visits(DAY + 400, ("Word", "Document2")),
        ]
    )

    assert names(stages, DAY) == {
        "osprey plan.docx": ("osprey", "learned"),
        "Something new": ("osprey", "inferred"),
        "Cats - YouTube": ("Video and music", "catalogue"),
        "Document1": ("heron", "inferred"),
        "Document2": ("Documents", "catalogue"),
    }
