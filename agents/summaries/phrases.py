"""The sentences that rules write, in each language. They claim only what was observed."""

from collections.abc import Iterable
from dataclasses import dataclass

from deskstream.schemas.fields import Language
from deskstream.streams import catalogue
from deskstream.streams.catalogue import KIND_NAMED, Kind


@dataclass(frozen=True)
class Phrases:
    language: Language
    comma: str
    semicolon: str
    idle: str
    no_change: str
    used: str
    about: str
    new_text: str
    on_screen: str
    committed: str
    tests_passed: str
    merged: str
    doing: dict[Kind | None, str]
    states: dict[str, str]

    def category(self, name: str) -> str:
        """Built-in categories are stored in English, so that SQL works across a mixed team."""
        kind = KIND_NAMED.get(name)
        return kind.chinese if kind and self.language == "zh" else name

    def action(self, kind: Kind | None, app: str, subject: str) -> str:
        if kind is catalogue.EXCLUDED:
            return self.category(app)
        if not subject:
            return self.used.format(app)
        return self.doing.get(kind, self.doing[None]).format(subject)

    def items(self, items: Iterable[str]) -> str:
        return self.comma.join(dict.fromkeys(filter(None, items)))

    def clauses(self, clauses: Iterable[str]) -> str:
        return self.semicolon.join(dict.fromkeys(filter(None, clauses)))


_DOING: list[tuple[tuple[Kind | None, ...], str, str]] = [
    ((None, catalogue.SYSTEM), "Had {} open", "打开 {}"),
    (
        (catalogue.CODING, catalogue.DOCUMENTS, catalogue.DATA, catalogue.SLIDES, catalogue.DESIGN),
        "Worked on {}",
        "处理 {}",
    ),
    ((catalogue.TERMINAL,), "Used the terminal: {}", "使用终端：{}"),
    ((catalogue.CODE_REVIEW, catalogue.PLANNING), "Looked at {}", "查看 {}"),
    ((catalogue.READING, catalogue.BROWSING, catalogue.SOCIAL), "Read {}", "阅读 {}"),
    ((catalogue.EMAIL,), "Email: {}", "邮件：{}"),
    ((catalogue.CHAT,), "Chat: {}", "沟通：{}"),
    ((catalogue.MEETINGS,), "Meeting: {}", "会议：{}"),
    ((catalogue.ASSISTANTS,), "Asked an assistant: {}", "询问 AI 助手：{}"),
    ((catalogue.MEDIA,), "Played {}", "播放 {}"),
]
_STATES = {
    "sign-in form": "登录表单",
    "error dialog": "错误对话框",
    "file dialog": "文件对话框",
    "dialog": "对话框",
    "form": "表单",
}

PHRASES: dict[Language, Phrases] = {
    "en": Phrases(
        language="en",
        comma=", ",
        semicolon="; ",
        idle="Away",
        no_change="No change",
        used="Used {}",
        about="{}: {}",
        new_text="New text: {}",
        on_screen="On screen: {}",
        committed="Committed “{}”",
        tests_passed="{} tests passed",
        merged="Merged {}",
        doing={kind: english for kinds, english, _ in _DOING for kind in kinds},
        states={state: state for state in _STATES},
    ),
    "zh": Phrases(
        language="zh",
        comma="、",
        semicolon="；",
        idle="离开",
        no_change="无变化",
        used="使用 {}",
        about="{}：{}",
        new_text="新增文字：{}",
        on_screen="屏幕内容：{}",
        committed="提交“{}”",
        tests_passed="{} 个测试通过",
        merged="合并 {}",
        doing={kind: chinese for kinds, _, chinese in _DOING for kind in kinds},
        states=_STATES,
    ),
}
