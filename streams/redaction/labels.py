"""Secrets known by what stands before them, such as `password:`."""

import re
from collections.abc import Iterator

from deskstream.streams.redaction.randomness import is_fragment, is_hex, oddness
from deskstream.streams.redaction.slips import any_of, folded, misread

_WORDS = "password passwd passphrase passcode secret token credential credentials"
_KEYS = "api access private secret account auth license licence master encryption signing app"
_CHINESE = "密码 密碼 口令 密钥 秘钥 密鑰 金鑰 私钥 令牌 验证码 驗證碼 授权码 恢复码"
# Any key or pass would be too many: MAPS_KEY counts, and sort_key only with a random value.
_WEAK = ("key", "pass")

# These are matched against folded text, where `l` stands for i too.
_NAMES = [
    *(slip for word in _WORDS.split() for slip in misread(word, 4)),
    *(f"{kind}{gap}key" for kind in folded(_KEYS).split() for gap in ("", " ", "_", "-")),
    *f"pwd sesslonld sesslon_ld {_CHINESE}".split(),
    *("sesslon ld", "recovery code", *_WEAK),
]
_LABEL = re.compile(any_of(set(_NAMES) - {"toke", "oken", "secre", "passd"}))
_SIGNS = "pas ssw ssp ssc pwd cret secr sece seccr credent entlal tok tken ooken key sesslon"
_SIGN = re.compile(
    any_of(f"{_SIGNS} recovery earer aslc @ ?k ?c ?s ?a #k #c #s #a & -u mysql {_CHINESE}".split())
)
_OPEN_END = re.compile(r"(?:bearer|baslc)(?: \S{1,14})?$|//[^\s/:]{1,40}:[^\s/@]{0,40}$")
_ASSIGNED = re.compile(
    r"""(?:_\w{1,30}|(?: [A-Z]{2,12}){1,2}(?==))?["']?]?(?:: ?\w{1,10}(?= =))?[ \t]{0,8}"""
    r"(?:=>|:=|[:=是为](?!=))[ \t]{0,8}",
    re.ASCII,
)
_SAID = re.compile(r" is:? ")
_BESIDE = re.compile(r"(?: ?\*| ?\(\w{1,12}\))?[ \t]{1,8}")
_ELEMENT = re.compile(r">([^<]{1,200})</")
# A quote may lack its end while it is typed. An & ends a value only before a URL's next name.
_VALUE = re.compile(
    r"""(?!["']?\[redacted]|\w{1,10} = \[redacted]|>|==)(?:"[^"]{1,200}"?|'[^']{1,200}'?"""
    r"""|(?:[^\s&"'，。]{1,2} (?=[a-z]{0,8}[A-Z]{0,8}\d))?"""
    r"""(?:[^\s&"'，。]|&(?!\w{1,40}=)){3,200})""",
    re.ASCII,
)
_MORE = re.compile(r"""[^\s"'，。]*""")
_CODE = re.compile(
    r"(?:None|null|nil|[Tt]rue|[Ff]alse|undefined|str|[Ss]tring|int|bytes|bool|await|new)[,;:)]*$"
    r"|(?:self|this|os|process|settings|config|args|request)\.[a-z_A-Z.]+(?:[(\[,;)]|$)"
    r"|\$\{\{?[A-Za-z_. ]*\}*$"
)
_CALL = re.compile(r"[A-Za-z_.]+[(\[]")
_NAME_IN_CODE = re.compile(r"[A-Za-z_./-]+(?:[(\[=].*|[,.:;?)]*)|[\d.:/,-]{1,5}|v?\d+(?:\.\d+)+\W?")
_PASSWORD = re.compile(r"(?:\w+ ){0,2}\w{0,4}(?:pas+wo?rd|passphrase|密码|密碼|口令)[ *:]{0,3}")
_ONE_WORD = re.compile(r"[a-z]{6,}")
_NOT_A_PASSWORD = {"required", "optional", "username", "password", "confirm", "forgot"}

# Each starts at a literal, so that no line makes one run long.
_IN_CONTEXT = [
    (sign, re.compile(pattern, re.ASCII))
    for sign, pattern in [
        ("earer", r"\b(?i:bearer) *([\w+/=.~-]{15,}|[\w+/=.~-]{1,14} (?=\w{0,9}\d)\w{12,})"),
        ("aslc", r"(?i:ation: *basic) *([\w+/=.~-]{15,})"),
        ("@", r": ?//[^\s/:@]{0,200}: ?(?!\[redacted]@)([^\s/]{1,200}(?: [^\s/@]{1,60})??) ?@"),
        ("=", r"[?&#](?i:key|code|sig|signature|auth|session|sid)=(?!\[redacted])([^\s&]{6,})"),
        ("-u", r" (?:-u|--user) ?[\w.@-]{1,80}: ?(?!\[redacted])(\S{3,})"),
        ("mysql", r" -p(?=\S{0,40}[\dA-Z])([^\s\[]\S{3,})"),
    ]
]


def may_hold(line: str) -> bool:
    return bool(_SIGN.search(folded(line)))


def find(line: str, strict: bool = False) -> Iterator[tuple[int, int]]:
    """With `strict`, a value must also look like a secret."""
    plain = folded(line)
    for sign, pattern in _IN_CONTEXT:
        if sign in plain:
            for found in pattern.finditer(line):
                if sign != "earer" or " " in found[0] or is_fragment(found[1]):
                    yield found.span(1)
    done = 0
    for label in _LABEL.finditer(plain):
        if label.start() >= done and (span := _value(line, label, strict)):
            done = span[1]
            yield span


def may_go_on(line: str) -> bool:
    """Whether the line ends with a label, or with too little after one to tell."""
    end = folded(line.rstrip()[-40:])
    if _OPEN_END.search(end):
        return True
    return any(len(end[label.end() :].strip("\"'=:* ")) < 12 for label in _LABEL.finditer(end))


def is_form_password(above: str, line: str) -> bool:
    """Under a lone "Password", a form's buttons have capitals or spaces, and its value need not."""
    word = line.strip()
    return (
        bool(_ONE_WORD.fullmatch(word) and _PASSWORD.fullmatch(folded(above.strip())))
        and word not in _NOT_A_PASSWORD
    )


def _value(line: str, label: re.Match[str], strict: bool) -> tuple[int, int] | None:
    start, end = label.span()
    if label[0] == "pwd" and line.startswith("=/", end):
        return None
    if label[0] in _WEAK and line[start - 1 : start].isalpha():
        return None
    shouted = line[start:end].isupper() and line[start - 1 : start] in ("_", " ") and start > 0
    weak = label[0] in _WEAK and not shouted
    if not weak and (element := _ELEMENT.match(line, end)):
        return element.span(1) if "<" in line[max(start - 31, 0) : start] else None
    said = label[0].startswith("pass") and _SAID.match(line, end)
    assigned = _ASSIGNED.match(line, end) or said
    gap = assigned or _SAID.match(line, end) or _BESIDE.match(line, end)
    if not gap and label[0].isascii():
        return None
    if not (value := _VALUE.match(line, gap.end() if gap else end)):
        return None
    text = value[0]
    if _CODE.match(text) or (gap and gap[0].endswith(" = ") and _CALL.match(text)):
        return None
    if weak:
        secret = len(text) >= 16 and oddness(text) >= 0.4 and not _CALL.match(text)
    elif (assigned or line.endswith("--", 0, start)) and not strict:
        secret = True
    else:
        short_hash = len(text) < 13 and is_hex(text) and label[0].startswith(("sec", "tok", "cre"))
        secret = _looks_secret(text.strip("\"'")) and not short_hash
    if not secret:
        return None
    more = _MORE.match(line, value.end()) if len(text) >= 200 else None
    return value.start(), (more or value).end()


def _looks_secret(text: str) -> bool:
    if len(text) < 6 or not text.isascii() or text.count(" ") > 2 or "://" in text:
        return False
    if _NAME_IN_CODE.fullmatch(text):
        return len(text) >= 8 and oddness(text) >= 0.45
    return any(map(str.isdigit, text)) or oddness(text) >= 0.4 or bool(set(text) & set("!@#$%^&"))
