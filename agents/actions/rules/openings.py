"""Greetings and forms of address, which are never what a message is about."""

from deskstream.agents.actions.rules.patterns import Pattern

_OPENING = Pattern(
    r"(?:(?:hi|hey|hello|dear|hiya|good (?:morning|afternoon|evening))"
    r"(?: [a-z][a-z.'-]{0,15}){0,3} ?(?:[,!:\n]|- )[ \n]?|(?:hi|hey|hello) [a-z]{2,15} (?=\0)"
    r"|@\S{1,16} "
    r"|(?:[小老][\u4e00-\u9fff]|[\u4e00-\u9fff]{1,2}(?:总|老师|经理|哥|姐)|各位[\u4e00-\u9fff]{0,3}"
    r"|大家好?|[你您]好|爸爸?|妈妈?|(?:温馨)?提[醒示]|通知)[,:!] ?){1,3}"
)


def opening_end(folded: str) -> int:
    found = _OPENING.match(folded)
    return found.end() if found else 0
