"""Three invented people, and the script of their day."""

from typing import NamedTuple

from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.fields import Language


class View(NamedTuple):
    """A window, and the lines that appear in it one by one."""

    app: str
    title: str
    lines: tuple[str, ...] = ()


class Block(NamedTuple):
    """From `start` until the next block. Earlier views get more of the time."""

    start: str
    views: tuple[View, ...] = ()
    """None while the person is away."""
    device: str = "desktop"
    """Empty while every device is off."""


class Script(NamedTuple):
    user: str
    timezone: str
    language: Language
    directory: Directory
    interruptions: tuple[View, ...]
    blocks: tuple[Block, ...]


def _code(file: str, project: str, *lines: str) -> View:
    return View("Code", f"{file} - {project} - Visual Studio Code", lines)


def _shell(project: str, *lines: str) -> View:
    return View("Gnome-terminal", f"dev@desk: ~/src/{project}", lines)


def _web(title: str, *lines: str) -> View:
    return View("firefox", f"{title} — Mozilla Firefox", lines)


def _at(start: str, *views: View, device: str = "desktop") -> Block:
    return Block(start, views, device)


_INBOX = View("thunderbird", "Inbox - Mozilla Thunderbird")
_SLACK = View("Slack", "general (Channel) - Example - Slack")
_WECHAT = View("WeChat", "实验室")

ADA = Script(
    "ada",
    "Europe/Berlin",
    "en",
    Directory(
        tasks=(
            Task(
                name="Billing rewrite",
                match=("billing", "invoice"),
                subtasks=(
                    Entry(name="PDF export", match=("pdf",)),
                    Entry(name="Tax rules", match=("tax", "vat")),
                ),
            ),
            Task(name="Hiring", match=("interview", "candidate")),
        ),
    ),
    (_SLACK, _INBOX, View("KeePassXC", "Work.kdbx - KeePassXC")),
    (
        _at("08:52", _INBOX, _SLACK),
        _at(
            "09:10",
            _code("pdf_export.py", "billing", "def render(invoice):", "    page = Canvas(A4)"),
            _shell("billing", "$ pytest", "FAILED tests/test_pdf.py::test_totals - 99.9 != 100"),
            _web("Rounding invoice totals in Python - Stack Overflow", "TypeError: bad operand"),
        ),
        _at("10:00", View("zoom", "Stand-up")),
        _at(
            "10:16",
            _code("pdf_export.py", "billing", "    total = total.quantize(CENT)"),
            _shell(
                "billing",
                "$ pytest",
                "48 passed in 3.10s",
                "[main 4f2a9c1] Round invoice totals once, at the end",
            ),
        ),
        _at(
            "11:35",
            _web(
                "Export invoices as PDF by ada · Pull Request #214 · example/billing · GitHub",
                "All checks have passed",
                "Pull request successfully merged and closed",
            ),
        ),
        _at("12:05"),
        _at("13:00", _web("Candidate notes - Google Docs", "Strong on data modelling")),
        _at("13:30", View("zoom", "Interview: backend candidate")),
        _at("14:20"),
        _at(
            "14:31",
            _code(
                "tax_rules.py", "billing", "RATES = load_rates()", "export API_TOKEN=d41f8c0e77aa"
            ),
            _web("VAT rates in the EU - Wikipedia"),
            View(
                "Slack",
                "billing (Channel) - Example - Slack",
                ("ada: blocked on the 2027 VAT table from finance",),
            ),
        ),
        _at(
            "16:55", View("obsidian", "Billing log - Obsidian", ("Next: reverse-charge invoices",))
        ),
        _at("17:12", device=""),
    ),
)

LIN = Script(
    "lin",
    "Asia/Shanghai",
    "zh",
    Directory(
        tasks=(
            Task(name="毕业论文", match=("论文", "thesis"), subtasks=(Entry(name="第三章"),)),
            Task(name="检索实验", match=("retrieval", "检索", "召回")),
        ),
    ),
    (_WECHAT, _web("热榜 - 知乎")),
    (
        _at("09:05", _WECHAT, _web("收件箱 - QQ邮箱")),
        _at(
            "09:20",
            _code("train.py", "retrieval", "index = build_index(corpus)", "recall = hits / total"),
            _shell(
                "retrieval",
                "$ python train.py",
                "RuntimeError: CUDA out of memory",
                "12 passed in 8.02s",
                "[main 9be01d7] 缩小批量，修复显存溢出",
            ),
        ),
        _at("11:10", View("evince", "稠密检索综述.pdf")),
        _at("11:50"),
        _at(
            "13:30",
            View("wps", "毕业论文 第三章.docx - WPS Office", ("3.1 实验设置", "3.2 评价指标")),
            View("et", "召回结果.xlsx - WPS Office"),
        ),
        _at("14:00", View("wemeetapp", "组会")),
        _at("15:10", View("WeChat", "导师", ("还在等伦理审批，问卷发不出去",))),
        _at(
            "15:18",
            View(
                "wps",
                "毕业论文 第三章.docx - WPS Office",
                ("3.3 结果与分析", "下一步：补充消融实验"),
            ),
        ),
        _at("17:40", device=""),
    ),
)

MAYA = Script(
    "maya",
    "Asia/Kathmandu",
    "en",
    Directory(
        tasks=(
            Task(name="Onboarding redesign", match=("onboarding", "sign-up")),
            Task(name="Q2 planning", match=("Q2", "roadmap")),
        ),
    ),
    (_SLACK, _web("Inbox (3) - Gmail")),
    (
        _at("09:30", _web("Onboarding flow – Figma"), _web("Sign-up funnel - Metabase")),
        _at("11:15", _web("Meet - Design review")),
        _at("12:00", _web("Onboarding flow – Figma")),
        _at("12:40", device=""),
        _at(
            "13:45",
            _web("Q2 roadmap - Google Slides"),
            _web("Q2 budget - Google Sheets"),
            device="laptop",
        ),
        _at(
            "15:30",
            _web("Onboarding copy - Google Docs", "TODO: test the shorter sign-up form"),
            device="laptop",
        ),
        _at("16:45", device=""),
    ),
)

SCRIPTS = (ADA, LIN, MAYA)
LATE_DEVICE = "laptop"

TEAM_TASKS = Directory(tuple(Task(name=t.name) for s in SCRIPTS for t in s.directory.tasks))
MESSAGES = (
    ("Slack", "billing", "Let's review the tax rules tomorrow at 2pm in Room 4"),
    ("thunderbird", "Invoices", "Could you send me the sample invoices by Friday?"),
    ("Slack", "hiring", "Debrief on the backend candidate next Tuesday afternoon?"),
)
