"""What code writes for the person to read, in their language."""

from deskstream.schemas.fields import Language

_PHRASES = {
    "plan": ("Make a plan", "制定计划"),
    "answered": ("Act on the answer to question {}", "根据问题 {} 的回答调整"),
    "period": ("Do this period's run", "执行本周期的工作"),
    "site": (
        "Open {}? You have not named this site; a yes allows it for the whole task.",
        "打开 {}？你没有提到过这个网站；同意后，本任务都可以使用它。",
    ),
    "address": (
        "Open {}? The agent made this address itself.",
        "打开 {}？这个网址是代理自己拼出来的。",
    ),
    "type": ("Type “{}” into “{}” on {}?", "把“{}”输入到“{}”（{}）？"),
    "submit": ("Press “{}” on {}? It sends a form: {}", "按下“{}”（{}）？这会提交表单：{}"),
    "press": (
        "Press “{}” on {}? It may change or delete something.",
        "按下“{}”（{}）？这可能会修改或删除内容。",
    ),
    "send": ("Let the page send this to {}? {}", "允许页面向 {} 发送以下内容？{}"),
    "login": (
        "{} asks for a login, and the agent never fills one in. Answer yes once you have signed in"
        " in its window (`show_browser: true`), or if the page can be used without."
        " Or say what to do.",
        "{} 需要登录，代理不会代填。在它的窗口里登录后（`show_browser: true`），"
        "或者页面不登录也能用，请回答“是”；也可以说明该怎么做。",
    ),
}


def say(language: Language, phrase: str, *values: object) -> str:
    return _PHRASES[phrase][language == "zh"].format(*values)
