"""The 2-minute summary: measured stretches, and what rules can say about them."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice, zip_longest

from deskstream.agents.learning.guess import Guess
from deskstream.agents.scenes.rules import state_of_controls
from deskstream.agents.summaries.classify import Category, Classifier, classify
from deskstream.agents.summaries.phrases import PHRASES, Phrases
from deskstream.agents.summaries.screens import Sighting, new_lines, signs
from deskstream.agents.summaries.tally import ZERO, longest_first, ranked, tallies
from deskstream.schemas.events import Focus, Label, Observation
from deskstream.schemas.fields import MINUTE, Confidence
from deskstream.schemas.results import Basis, Note, NoteKind, Stretch, Summary2min
from deskstream.streams.catalogue import Kind, recognise
from deskstream.streams.windows.spans import Piece, split

MAX_CATEGORIES = 3
MAX_NOTES = 6
MAX_NEW_LINES = 40
QUOTED_LINES = 3
MINOR_SHARE = 0.2
"""Operating or browsing for less of the active time than this does not make a window mixed."""
READING_INPUTS = 20
"""Keys in a minute, with a click as two, that paging and following links can take."""

Thing = tuple[Kind | None, str, str]
"""A kind of work, an app and a subject."""


def summarise(
    row: Summary2min,
    pieces: Sequence[Piece[Observation]],
    labels: Sequence[Piece[Label]],
    sightings: Sequence[Sighting],
    classifier: Classifier,
    guesses: Sequence[Guess | None],
) -> None:
    """Fills in a blank row. Its place in the day is left to `continuity`."""
    row.language = pieces[0][2].language
    row.directory_version = classifier.version
    row.stretches = _stretches(pieces, labels, classifier, guesses)
    observed = sum((end - start for start, end, _ in pieces), ZERO)
    active = sum((stretch.end - stretch.start for stretch in row.stretches), ZERO)
    row.active_seconds = active.total_seconds()
    row.idle_seconds = (observed - active).total_seconds()
    row.ends_idle = not isinstance(pieces[-1][2], Focus)
    phrases = PHRASES[row.language]
    if not row.stretches:
        row.no_change = True
        row.core_action, row.content_change = phrases.idle, phrases.no_change
        return
    row.no_change = _unchanged(pieces, sightings)
    row.confidence = _confidence(row.stretches, active)
    name_categories(row)
    _describe_actions(row, sightings, _operated_by_count(pieces), active, phrases)
    if row.no_change:
        row.content_change = phrases.no_change
    elif sightings:
        _describe_text(row, sightings, phrases)
    if states := [phrases.states[s] for seen in sightings if (s := state_of_controls(seen.screen))]:
        row.context = phrases.clauses(
            [row.context, phrases.on_screen.format(phrases.items(states))]
        )


def name_categories(row: Summary2min) -> None:
    top = longest_first(tallies(row.stretches))[:MAX_CATEGORIES]
    row.category_type = [tally.type for tally in top]
    row.category_name = [tally.name for tally in top]
    row.subtask_name = [ranked(tally.subtasks)[0] if tally.subtasks else "" for tally in top]


def standing(notes: Sequence[Note]) -> list[Note]:
    """Each once, in order, without the failures that later progress cleared."""
    kept: dict[Note, None] = {}
    progressed = set()
    for note in reversed(notes):
        if note.kind == "progress":
            progressed.add(note.category_name)
        if note.kind != "failure" or note.category_name not in progressed:
            kept[note] = None
    return list(reversed(kept))


def texts(notes: Sequence[Note], *kinds: NoteKind) -> list[str]:
    return list(dict.fromkeys(note.text for note in notes if note.kind in kinds))


def _stretches(
    pieces: Sequence[Piece[Observation]],
    labels: Sequence[Piece[Label]],
    classifier: Classifier,
    guesses: Sequence[Guess | None],
) -> list[Stretch]:
    stretches: list[Stretch] = []
    previous: tuple[str, str, str, str, Category] | None = None
    for (low, high, focus), guess in zip_longest(pieces, guesses):
        if not isinstance(focus, Focus):
            continue
        subject, by_rules = classify(classifier, focus.app, focus.title, focus.url)
        if guess and guess.name != by_rules.name and (guess.sure or by_rules.basis != "directory"):
            subtask = classifier.subtask(guess.name, focus.app, focus.title)
            basis: Basis = "learned" if guess.sure else "inferred"
            by_rules = classifier.named(guess.name, subtask, basis, "new_task")
        elif guess and guess.sure:
            by_rules = by_rules._replace(basis="learned")
        for start, end, label in split(low, high, labels) if labels else ((low, high, None),):
            category = by_rules
            if label:
                name, subtask = label.category_name, label.subtask_name
                category = classifier.named(name, subtask, "label", "new_task")
            what = focus.device, focus.app, focus.title, focus.url, category
            if what == previous and stretches[-1].end == start:
                stretches[-1].end = end
            else:
                stretches.append(Stretch(start, end, *what[:4], subject, *category))
            previous = what
    return stretches


def _unchanged(pieces: Sequence[Piece[Observation]], sightings: Sequence[Sighting]) -> bool:
    """Needs proof: with no pixels watched and no screens to compare, work may have gone on."""
    focus = [event for _, _, event in pieces if isinstance(event, Focus)]
    if len({(event.device, event.app, event.title) for event in focus}) > 1:
        return False
    compared = [sighting for sighting in sightings if not sighting.first]
    if any(sighting.changed for sighting in compared):
        return False
    return bool(compared) or all(event.still for event in focus)


def _confidence(stretches: Sequence[Stretch], active: timedelta) -> Confidence:
    sure = guessed = ZERO
    for stretch in stretches:
        if stretch.basis == "app":
            guessed += stretch.end - stretch.start
        elif stretch.basis not in ("catalogue", "inferred"):
            sure += stretch.end - stretch.start
    return "high" if 2 * sure >= active else "low" if 2 * guessed > active else "medium"


def _operated_by_count(pieces: Sequence[Piece[Observation]]) -> dict[str, bool]:
    """For each app whose input was counted, whether it was more than reading takes."""
    spare: dict[str, float] = {}
    for _, _, event in pieces:
        if isinstance(event, Focus) and event.inputs:
            keys, clicks, _ = event.inputs
            reading = READING_INPUTS * ((event.end - event.start) / MINUTE)
            spare[event.app[:80]] = spare.get(event.app[:80], 0) + keys + 2 * clicks - reading
    return {app: count > 0 for app, count in spare.items()}


def _describe_actions(
    row: Summary2min,
    sightings: Sequence[Sighting],
    by_count: Mapping[str, bool],
    active: timedelta,
    phrases: Phrases,
) -> None:
    times: dict[Thing, timedelta] = {}
    for s in row.stretches:
        thing = recognise(s.app, s.title, s.url).kind, s.app[:80], s.subject
        times[thing] = times.get(thing, ZERO) + (s.end - s.start)
    changed = {s.screen.app for s in sightings if s.changed}
    things = ranked(times)
    operated = [
        (kind, app, subject)
        for kind, app, subject in things
        if not row.no_change and by_count.get(app, kind.operates if kind else app in changed)
    ]
    browsed = [thing for thing in things if thing not in operated]
    share = sum((times[thing] for thing in operated), ZERO) / active
    if share >= MINOR_SHARE:
        row.interaction_mode = "operate" if share > 1 - MINOR_SHARE else "mixed"
    row.operate_action = phrases.clauses([phrases.action(*thing) for thing in operated[:2]])
    row.browse_content = phrases.clauses([subject or app for _, app, subject in browsed[:2]])
    row.core_action = phrases.action(*(operated if share >= MINOR_SHARE else browsed)[0])
    row.context = phrases.clauses(
        [phrases.about.format(app, subject) if subject else app for _, app, subject in things[:3]]
    )


def _describe_text(row: Summary2min, sightings: Sequence[Sighting], phrases: Phrases) -> None:
    row.new_text = list(islice(new_lines(sightings), MAX_NEW_LINES))
    changes = [sighting for sighting in sightings if sighting.lines and not sighting.first]
    quoted = list(islice(new_lines(changes), QUOTED_LINES)) or row.new_text[:QUOTED_LINES]
    if quoted:
        sentence = phrases.new_text if changes else phrases.on_screen
        row.content_change = sentence.format(" / ".join(quoted))
    row.notes = standing(list(_notes(row, sightings, phrases)))[-MAX_NOTES:]
    row.progress = phrases.clauses(texts(row.notes, "progress"))
    row.blockers = phrases.clauses(texts(row.notes, "failure", "blocker"))
    row.next_intent = phrases.clauses(texts(row.notes, "next"))


def _notes(row: Summary2min, sightings: Sequence[Sighting], phrases: Phrases) -> Iterator[Note]:
    for sighting in sightings:
        for kind, text in signs(sighting, phrases) if sighting.lines else ():
            shown = (
                s.category_name for s in row.stretches if s.start <= sighting.screen.at < s.end
            )
            yield Note(kind, text, next(shown, row.category_name[0]))
