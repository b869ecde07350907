"""Turns the lines of a window into sentences: names and stamps go, and wrapped lines are joined."""

from bisect import bisect_right
from datetime import datetime
from typing import NamedTuple

from deskstream.agents.actions.rules import headers
from deskstream.agents.actions.rules.occasions import OCCASION
from deskstream.agents.actions.rules.patterns import Pattern, Span, fold, signs_in
from deskstream.agents.actions.rules.time_parts import Context
from deskstream.agents.actions.rules.times_english import MONTH, WEEKDAY

MAX_SENTENCE = 400
FIELDS = (
    "when|where|time|date|location|place|venue|room|address|join|link|zoom|topic|what|title|subject"
    "|(?:会议|面试|活动|考试|集合|上课|培训)?(?:时间|地点|地址|链接|主题|日期)"
)
_NAME = r"[a-z][\w.'-]{0,15}(?: [a-z][\w.'-]{0,15}){0,2}|[\u4e00-\u9fff]{1,4}"
_PREFIX = Pattern(
    rf"(?:[>•*·-] ){{0,4}}(?P<stamp>\[(?:{headers.DAY},? )?{headers.CLOCK}\] ?"
    rf"|{headers.CLOCK} (?=(?:{_NAME}): ))?(?:(?P<name>{_NAME}):(?!//|(?<=\d:)\d) ?)?"
)
_NOT_A_NAME = Pattern(
    rf"^(?:{FIELDS})$|\b(?:to-?do|to do|reminder|deadline|due|code|number|no|id|action|task|meeting"
    r"|call|invitation|interview|review|appointment|lunch|dinner|error|warning|info|debug|note"
    r"|is|at"
    rf"|example|fixme|pin|ref|reference|here|this|please|today|tomorrow|tonight|{WEEKDAY}|usage"
    r"|hours|breaking|check|see|sync|party|class|flight|standup|demo|survey|event|offsite|webinar"
    r"|dentist|doctor|gym|yoga|coffee|exam|workshop|retro|training)\b"
    r"|[待码号会]|提醒|截止|通知|任务|时间|地[址点]|[今明后][天晚早]|周[一二三四五六日]|面试|例如"
)
_BYLINE = Pattern(
    rf"(?P<name>(?:{_NAME})(?: \(.{{1,20}}\))?,? {{1,4}}(?:[·-] )?)??"
    rf"\[?(?P<day>{headers.DAY},? (?:at )?)?{headers.CLOCK}\]?(?: ?(?:✓+|read|已读|\(edited\)))?"
)
_STAMP_MARK = Pattern(r"[\d:天期周]")
_DAY_WORD = Pattern(r"(?:on )?[-—─ ]{0,20}(?:tod|yes|mon|tue|wed|thu|fri|sat|sun)")
_END_STAMP = Pattern(rf"(?:(?<=[.!?。]) |  +){headers.CLOCK}(?: ?✓+)?$| \d\d?:\d\d(?: [ap]m)? ?✓+$")
_LINKING_WORDS = "at the on by to in for and of a an with from is before next your our my until"
_DANGLING = (*(f" {word}" for word in _LINKING_WORDS.split()), *",、在于到把和至")
_SPLIT_TIME = Pattern(
    r"(?:[上下中][\n]午|[今明后]\n[天晚早]|[周期午]\n[\d一二两三四五六七八九十]|\n点)"
)
_NO_NOUN_YET = Pattern(r"\b(?:the|an?|my|your|our) (?:[a-z]{3,12}[^e]ed|latest|new|final)$")
_DAY_FIRST = Pattern(rf"(?:{WEEKDAY}|{MONTH})\b")
_SENTENCE_END = Pattern(
    # One set of first characters lets the search skip ahead.
    r"[。！？.!?](?:(?<=[。！？])[。！？”]{0,8}|(?<=\.) {1,4}(?=[^ a-z\d])|(?<=[!?]) {1,4})"
)
_ABBREVIATION = Pattern(
    r"\b(?:dr|mrs?|ms|prof|st|ave|rd|rm|no|vs|e\.g|i\.e|[ap]\.m|mon|tues?|wed|thu|thurs|fri|sat)$"
)


class Sentence(NamedTuple):
    start: int
    end: int
    """Its place in the page's text."""
    paragraph: int
    turn: int
    """Changes with the speaker, as far as that shows."""
    said_at: datetime | None


class Page:
    """`text` has a line for each paragraph, and nothing but what was said."""

    def __init__(self, source: str, folded: str, context: Context) -> None:
        self.source, self._context = source, context
        self._starts: list[int] = []
        self._origins: list[int] = []
        self.paragraphs: list[Sentence] = []
        self.text = self._read(folded)
        self.folded = fold(self.text)

    def origin(self, start: int, end: int) -> Span:
        """Where a stretch of `text` is in the source."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        return (
            self._origins[first] + start - self._starts[first],
            self._origins[last] + end - self._starts[last],
        )

    def sentences(self, paragraph: Sentence) -> list[Sentence]:
        start, end = paragraph.start, paragraph.end
        spans = []
        for stop in _SENTENCE_END.finditer(self.text, start, end):
            if stop[0][0] != "." or not _ABBREVIATION.before(self.folded, stop.start(), 6):
                spans.append((start, stop.start() + len(stop[0].rstrip())))
                start = stop.end()
        if not spans:
            return [paragraph] if end - start <= MAX_SENTENCE else []
        if spans == [(paragraph.start, end)] and end - paragraph.start <= MAX_SENTENCE:
            return [paragraph]
        return [
            paragraph._replace(start=since, end=until)
            for since, until in [*spans, (start, end)]
            if 0 < until - since <= MAX_SENTENCE
        ]

    def _read(self, folded: str) -> str:
        pieces: list[str] = []
        said_at, previous = None, ""
        at = size = turn = 0
        since_mail_field = 9
        for whole in folded.split("\n"):
            origin, at = at, at + len(whole) + 1
            line = whole.strip()
            if not line:
                previous = ""
                continue
            origin += whole.index(line[0])
            since_mail_field = (
                0 if ":" in line and headers.MAIL_FIELD.match(line) else since_mail_field + 1
            )
            continues = previous.endswith(_DANGLING)
            if not continues and (len(line) < 45 or ":" in line or not since_mail_field):
                is_header, dated = self._header(line, origin, in_mail=since_mail_field < 3)
                if is_header or not since_mail_field:
                    said_at, turn, previous = dated or said_at, turn + 1, ""
                    continue
            skip, named = _prefix(line)
            if named:
                turn, previous = turn + 1, ""
                if line[0] == "[" and (
                    words := headers.dating(line[1 : line.find("]")], in_mail=False)
                ):
                    said_at = headers.written_at(words, self._context) or said_at
            stamp = _END_STAMP.before(line, len(line), 16) if ":" in line[-9:] else None
            body = line[skip : stamp.start() if stamp else None]
            if not body:
                continue
            written = self.source[origin + skip : origin + skip + len(body)]
            wrapped = (
                bool(previous)
                and not skip
                and (
                    continues
                    or _wraps(previous, written)
                    or _ends_the_sentence(pieces[-1], written)
                )
            )
            joint = "\n" if not wrapped else " " if (previous[-1] + body[0]).isascii() else ""
            pieces += [joint, written]
            start, size = size + len(joint), size + len(joint) + len(body)
            self._starts.append(start)
            self._origins.append(origin + skip)
            if wrapped:
                start = self.paragraphs.pop().start
            self.paragraphs.append(Sentence(start, size, len(self.paragraphs), turn, said_at))
            previous = "" if stamp else body
        return "".join(pieces)

    def _header(self, line: str, origin: int, *, in_mail: bool) -> tuple[bool, datetime | None]:
        if not (_STAMP_MARK.search(line) or _DAY_WORD.match(line)):
            return False, None
        if words := headers.dating(line, in_mail=in_mail):
            dated = headers.written_at(words, self._context)
            return bool(dated), dated
        if ":" not in line[-18:] or not (byline := _BYLINE.fullmatch(line)):
            return False, None
        if name := byline["name"]:
            written = self.source[origin : origin + len(name)]
            if _is_a_topic(name.strip()) or (written.isascii() and _is_phrase(written)):
                return False, None
        if not byline["day"]:
            return True, None
        dated = headers.written_at(line[byline.start("day") :], self._context)
        return bool(dated), dated


def _is_a_topic(name: str) -> bool:
    """As in "Haircut Friday 3:30 PM", which has the shape of a sender and a stamp."""
    return bool(_NOT_A_NAME.search(name) or OCCASION.search(name, signs_in(name)))


def _is_phrase(name: str) -> bool:
    """Every word of a name has a capital, unless it is a one-word handle."""
    words = name.replace("·", "").replace(" - ", " ").split()
    return len(words) > 1 and any(word.islower() for word in words)


def _prefix(line: str) -> tuple[int, bool]:
    """The length of a bullet, stamp and sender, and whether a new speaker starts."""
    if ":" not in line[:50] and line[1:2] != " ":
        return 0, False
    found = _PREFIX.match(line)
    assert found
    if found["name"] and (_is_a_topic(found["name"]) or found["name"].count(" ") > 1):
        return found.start("name"), bool(found["stamp"])
    return found.end(), bool(found["name"] or found["stamp"])


def _ends_the_sentence(previous: str, line: str) -> bool:
    """Someone who writes capitals and stops, and has not used the stop yet, is not done."""
    return (
        line[0].islower()
        and previous[-1].isalnum()
        and len(previous) >= 20
        and (
            (previous[0].isupper() and line[-1] in ".?!")
            or bool(_NO_NOUN_YET.search(previous[-30:]))
        )
        and "://" not in previous
        and "://" not in line[:8]
    )


def _wraps(previous: str, line: str) -> bool:
    """Chat lines often lack a full stop, so only a long line is taken to run on."""
    if previous[-1] in ".!?。:)" or "://" in previous[-60:].rpartition(" ")[2]:
        return False
    if previous[-1].isascii() and line[0].isascii():
        runs_on = line[0].islower() or line[0].isdigit() or _DAY_FIRST.match(line.lower())
        return bool(runs_on) and max(45, len(line) - 15) <= len(previous)
    if _SPLIT_TIME.search(f"{previous[-1]}\n{line[0]}"):
        return True
    return (
        len(previous) >= 20
        and previous[-1] not in "吧吗呢啊哈了哦"
        and 3 < len(line) <= len(previous) + 3
    )
