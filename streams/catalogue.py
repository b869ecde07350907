"""Common apps and sites: what kind of work each is, and what its title says the work is on."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from deskstream.schemas.fields import PRIVATE


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    chinese: str
    apps: str = ""
    """Names that desktops report, lower case, separated by commas."""
    sites: str = ""
    """Hosts, and the names that their pages put in a title."""
    operates: bool = False
    """Time here usually makes something, as opposed to taking something in."""
    hands_free: bool = False
    """A changing picture here means that the person is present, with no input."""
    routine: bool = False
    """Time here is reported, but is no achievement."""


CODING = Kind(
    "Coding", "编程", operates=True,
    apps="code, visual studio code, vscode, code - oss, code-oss, vscodium, cursor, windsurf, zed,"
    " sublime text, sublime_text, pycharm, intellij idea, idea, webstorm, goland, clion, rider,"
    " rustrover, phpstorm, android studio, xcode, visual studio, devenv, eclipse, vim, gvim, nvim,"
    " neovim, neovide, emacs, kate, geany, rstudio, spyder, matlab, notepad++, postman, insomnia",
    sites="jupyterlab, jupyter notebook, colab.research.google.com, colab, replit.com, replit",
)  # fmt: skip
TERMINAL = Kind(
    "Terminal", "终端", operates=True,
    apps="terminal, gnome-terminal, gnome-terminal-server, console, ptyxis, konsole, xterm, uxterm,"
    " urxvt, xfce4-terminal, alacritty, kitty, wezterm, wezterm-gui, ghostty, foot, tilix,"
    " terminator, iterm, iterm2, warp, windows terminal, windowsterminal, powershell, cmd, 终端",
)  # fmt: skip
CODE_REVIEW = Kind(
    "Code review", "代码评审",
    apps="github desktop, gitkraken, sourcetree, fork, meld, gitk",
    sites="github.com, github, gitlab.com, gitlab, bitbucket.org, bitbucket, gitee.com, gitee",
)  # fmt: skip
DOCUMENTS = Kind(
    "Documents", "文档", operates=True,
    apps="word, microsoft word, winword, pages, libreoffice, libreoffice-writer, soffice,"
    " libreoffice writer, wps, wps office, wps文字, obsidian, notion, typora, logseq, onenote,"
    " notes, gedit, texteditor, textedit, notepad, mousepad, texstudio",
    sites="docs.google.com, google docs, notion.so, notion, overleaf.com, overleaf, confluence,"
    " docs.qq.com, 腾讯文档, yuque.com, 语雀, 飞书云文档, shimo.im, 石墨文档, kdocs.cn, 金山文档",
)  # fmt: skip
DATA = Kind(
    "Spreadsheets and data", "表格与数据", operates=True,
    apps="excel, microsoft excel, numbers, libreoffice-calc, libreoffice calc, et, wps表格,"
    " dbeaver, datagrip, tableau, power bi",
    sites="google sheets, airtable.com, airtable, metabase, grafana, looker",
)  # fmt: skip
SLIDES = Kind(
    "Slides", "演示文稿", operates=True,
    apps="powerpoint, microsoft powerpoint, powerpnt, keynote, libreoffice-impress,"
    " libreoffice impress, wpp, wps演示",
    sites="google slides",
)  # fmt: skip
DESIGN = Kind(
    "Design", "设计", operates=True,
    apps="figma, sketch, inkscape, gimp, krita, blender, photoshop, adobe photoshop, illustrator,"
    " adobe illustrator, drawio",
    sites="figma.com, figma, canva.com, canva, miro.com, miro, excalidraw.com, excalidraw, 墨刀",
)  # fmt: skip
PLANNING = Kind(
    "Planning", "计划",
    apps="calendar, linear, todoist, things, reminders, 日历, 滴答清单",
    sites="atlassian.net, jira, linear.app, linear, trello.com, trello, asana.com, asana,"
    " calendar.google.com, google calendar, tapd, 禅道",
)  # fmt: skip
EMAIL = Kind(
    "Email", "邮件", routine=True,
    apps="thunderbird, mozilla thunderbird, outlook, microsoft outlook, olk, mail, evolution,"
    " geary, kmail, mailspring, foxmail, 邮件, 网易邮箱大师",
    sites="mail.google.com, gmail, outlook.office.com, outlook.live.com, outlook, proton mail,"
    " fastmail, mail.qq.com, qq邮箱, mail.163.com, 网易邮箱",
)  # fmt: skip
CHAT = Kind(
    "Chat", "沟通", routine=True,
    apps="slack, discord, telegram, telegramdesktop, telegram-desktop, signal, whatsapp, element,"
    " mattermost, messages, teams, microsoft teams, ms-teams, wechat, weixin, 微信, wecom, wxwork,"
    " 企业微信, qq, dingtalk, 钉钉, feishu, lark, 飞书",
    sites="slack.com, slack, discord.com, discord, web.whatsapp.com, whatsapp, microsoft teams,"
    " teams.microsoft.com",
)  # fmt: skip
MEETINGS = Kind(
    "Meetings", "会议", hands_free=True,
    apps="zoom, zoom.us, zoom workplace, webex, facetime, skype, jitsi meet, wemeetapp,"
    " tencent meeting, voov meeting, 腾讯会议, 飞书会议",
    sites="meet.google.com, google meet, meet, zoom.us, zoom, meet.jit.si, jitsi meet, whereby",
)  # fmt: skip
READING = Kind(
    "Reading", "阅读",
    apps="evince, papers, okular, zathura, preview, acrobat, adobe acrobat, acrord32, sumatrapdf,"
    " zotero, calibre, cajviewer",
    sites="stackoverflow.com, stack overflow, wikipedia.org, wikipedia, 维基百科, arxiv.org, arxiv,"
    " developer.mozilla.org, mdn, readthedocs.io, docs.python.org, scholar.google.com,"
    " google scholar, google search, cnki.net, 中国知网, csdn.net, csdn博客, juejin.cn, 掘金,"
    " 百度搜索, 百度百科",
)  # fmt: skip
ASSISTANTS = Kind(
    "AI assistants", "AI 助手", operates=True,
    apps="chatgpt, claude",
    sites="chatgpt.com, chatgpt, claude.ai, claude, gemini.google.com, google gemini, perplexity,"
    " chat.deepseek.com, deepseek, kimi, 豆包",
)  # fmt: skip
MEDIA = Kind(
    "Video and music", "影音", hands_free=True, routine=True,
    apps="vlc, mpv, totem, iina, quicktime player, potplayer, spotify, music, 网易云音乐",
    sites="youtube.com, youtube, netflix.com, netflix, twitch.tv, twitch, vimeo.com, vimeo,"
    " bilibili.com, bilibili, 哔哩哔哩, 爱奇艺, 腾讯视频",
)  # fmt: skip
SOCIAL = Kind(
    "News and social", "资讯与社交", routine=True,
    sites="news.ycombinator.com, hacker news, reddit.com, reddit, x.com, x, twitter.com,"
    " linkedin.com, linkedin, facebook.com, facebook, instagram.com, instagram, bluesky, bbc.com,"
    " bbc news, nytimes.com, the new york times, the guardian, weibo.com, 微博, zhihu.com, 知乎,"
    " xiaohongshu.com, 小红书",
)  # fmt: skip
SYSTEM = Kind(
    "Files and settings", "文件与设置", routine=True,
    apps="desktop, nautilus, files, dolphin, thunar, nemo, finder, explorer, file explorer,"
    " settings, system settings, systemsettings, gnome-control-center",
)  # fmt: skip
BROWSING = Kind(
    "Browsing", "网页浏览",
    apps="chrome, google chrome, google-chrome, google-chrome-beta, google-chrome-unstable,"
    " chromium, chromium-browser, brave, brave browser, brave-browser, microsoft edge,"
    " microsoft-edge, msedge, edge, opera, vivaldi, vivaldi-stable, arc, firefox, mozilla firefox,"
    " firefox-esr, firefox_firefox, navigator, librewolf, zen, safari, epiphany",
)  # fmt: skip
EXCLUDED = Kind(PRIVATE, "私密", apps=PRIVATE.lower(), routine=True)

KINDS = (
    CODING, TERMINAL, CODE_REVIEW, DOCUMENTS, DATA, SLIDES, DESIGN, PLANNING, EMAIL, CHAT, MEETINGS,
    READING, ASSISTANTS, MEDIA, SOCIAL, SYSTEM, BROWSING, EXCLUDED,
)  # fmt: skip
KIND_NAMED = {kind.name: kind for kind in KINDS}

MAX_SUBJECT = 100

_APPS = {name: kind for kind in KINDS for name in kind.apps.split(", ") if name}
_SITES = {name: kind for kind in KINDS for name in kind.sites.split(", ") if name}
_SEPARATOR = re.compile(r" [-–—|·•] |_(?=哔哩哔哩|bilibili|百度)|-(?=CSDN博客)")
_DECORATION = re.compile(r"^(?:\(\d+\+?\)|[●•*] ?)\s*|\s?\*$| \(\d[\d,]*\)$")
_SHELL_PROMPT = re.compile(r"^[\w.-]+@[\w.-]+: ?")
_HOST = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:?#]*)")
_CALL = re.compile(r"^meeting (?:in|with) |\bhuddle\b|^call with |(?:视频|语音)(?:会议|通话)", re.I)
_REPOSITORY = re.compile(r"[\w.-]+/[\w.-]+")


class Recognised(NamedTuple):
    kind: Kind | None
    subject: str
    parts: tuple[str, ...]
    """Of the title, less the names of the app and the site."""


def app_key(app: str) -> str:
    """One spelling for `Code.exe`, `org.gnome.Evince` and `jetbrains-pycharm-ce`."""
    key = app.lower().replace("\u200b", "").strip().removesuffix(".exe").removesuffix("64")
    if key.count(".") >= 2:
        key = key.removesuffix(".desktop").rpartition(".")[2]
    return key.removeprefix("jetbrains-").removesuffix("-ce")


@lru_cache(maxsize=16384)
def recognise(app: str, title: str, url: str = "") -> Recognised:
    key = app_key(app)
    kind = _APPS.get(key)
    parts = [part for raw in _SEPARATOR.split(title) if (part := _DECORATION.sub("", raw.strip()))]
    while parts and (app_key(parts[-1]) == key or (kind and _APPS.get(app_key(parts[-1])) is kind)):
        parts.pop()
    if kind is BROWSING:
        kind = _site(parts, url) or kind
    if kind is CHAT and _CALL.search(title):
        kind = MEETINGS
    subject = _subject(kind, parts)
    if len(subject) > MAX_SUBJECT:
        subject = subject[:MAX_SUBJECT] + "…"
    return Recognised(kind, subject, tuple(parts))


def _site(parts: list[str], url: str) -> Kind | None:
    """Also takes the site's own name out of `parts`."""
    for end in (-1, 0):
        if parts and (kind := _SITES.get(parts[end].lower())):
            if len(parts) > 1:
                del parts[end]
            return kind
    host = _HOST.match(url.lower())
    labels = host[1].split(".") if host else []
    for first in range(len(labels) - 1):
        if kind := _SITES.get(".".join(labels[first:])):
            return kind
    return CODE_REVIEW if any(part.startswith("Pull Request #") for part in parts) else None


def _subject(kind: Kind | None, parts: list[str]) -> str:
    if not parts:
        return ""
    if kind is TERMINAL:
        return _SHELL_PROMPT.sub("", parts[0])
    if kind is CODING and len(parts) > 1:
        # Some editors put the project first, and others the file.
        file, project = parts[:2] if "." in parts[0] or "." not in parts[1] else parts[1::-1]
        return f"{file} ({project})"
    if kind is CODE_REVIEW and len(parts) > 1 and _REPOSITORY.fullmatch(parts[-1]):
        page = re.sub(r" by [\w-]+$", "", parts[0])
        number = re.search(r"[#!]\d+$", parts[-2])
        return f"{page} ({parts[-1]}{number[0] if number else ''})"
    return parts[0]
