import pytest

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Config
from deskstream.infra.yaml_files import read_yaml
from deskstream.streams.privacy import Privacy

OWN = ["app:Signal", "title:salary review", "url:https://www.mybank.com/", "url:example.org/hr"]


@pytest.fixture
def typed(tmp_path):
    def read(text):
        (file := tmp_path / "config.yaml").write_text(f"exclude: {text}", encoding="utf-8")
        return read_yaml(file, Config).exclude

    return read


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("diary, 日记", ("diary", "日记")),
        ("\n- diary\n- app: Signal\n- App:Zoom\n-", ("diary", "app:Signal", "app:Zoom")),
        ("\n- url: https://www.bank.com/", ("url:https://www.bank.com/",)),
        ("[app: Signal, 'title: a, b', 2026]", ("app:Signal", "title:a, b", "2026")),
        (
            "\n  app: [Signal, No]\n  url: a.com, b.com",
            ("app:Signal", "app:No", "url:a.com", "url:b.com"),
        ),
        ("\n- app：微信", ("app:微信",)),
        ("diary, app:Signal", ("diary", "app:Signal")),
        ("app:Signal, url:a.com", ("app:Signal", "url:a.com")),
        ("\n- 'Re: offer'", ("Re: offer",)),
    ],
)
def test_entries_are_read_as_people_type_them(typed, text, entries):
    assert typed(text) == entries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n- site: bank.com", ":2: unknown kind of exclusion `site`"),
        ("\n- title: #secret", ":2: `title:` names nothing"),
        ("\n- url: my bank", "`my bank` is no address"),
        ("\n- url: https://", "is no address"),
        ("\n- url: bank.*", "is no address"),
        ("\n- app: {a: b}", "expected one value"),
        ("&a [*a]", "nested too deeply"),
    ],
)
def test_a_mistake_is_named(typed, text, message):
    with pytest.raises(Problem, match=message):
        typed(text)


@pytest.mark.parametrize(
    ("app", "title", "url", "excluded"),
    [
        ("Signal.exe", "Ann", "", True),
        ("Code", "signal.py", "", False),
        ("Word", "Salary Review 2027", "", True),
        ("salary review", "notes", "", False),
        ("firefox", "Home", "https://login.MyBank.com:8443/a?b", True),
        ("firefox", "Home", "https://notmybank.com/", False),
        ("firefox", "Home", "https://mybank.com.example.net/?to=mybank.com", False),
        ("firefox", "Home", "https://example.org/hr/pay", True),
        ("firefox", "Home", "https://example.org/hrm", False),
        ("firefox", "Pay", "https://checkout.stripe.com/c/pay", True),
    ],
)
def test_each_kind_looks_at_its_own_field(app, title, url, excluded):
    assert Privacy(OWN).excludes(app, title, url) is excluded


@pytest.mark.parametrize(
    ("line", "excluded"),
    [
        ("← → C mybank.com/accounts ☆", True),
        ("https://secure.mybank.c0m", True),
        ("https:/www.rnybank.com/", True),
        ("mybnk.com", True),
        ("mybankcom/login", True),
        ("wwwmybank.com", True),
        ("mybank. com", True),
        ("my bank.com", True),
        ("不安全mybank．com", True),
        ("examp1e.org/hr/pay", True),
        ("example.org/h/pay", True),
        ("example.org/docs", False),
        ("example.org", False),
        ("notmybank.com", False),
        ("Inbox - ann@mybank.com", False),
        ("MyBank raises its rates", False),
    ],
)
def test_a_page_is_known_by_its_address_bar(line, excluded):
    assert Privacy(OWN).excludes_page("Google-chrome", ["New Tab", line]) is excluded
    assert not Privacy(OWN).excludes_page("Code", [line])


def test_only_the_persons_own_addresses_count_as_set():
    privacy = Privacy(["diary", "app:url"])
    assert not privacy.has_urls and privacy.excludes_page("Safari", ["cashier.alipay.com/x"])
    privacy.exclude(OWN)
    assert privacy.has_urls


@pytest.mark.parametrize(
    "app",
    ["CredentialUIBroker.exe", "consent.exe", "SecurityAgent", "Keychain Access", "Ledger Live",
     "Yubico Authenticator", "electrum", "身份验证器", "招商银行网银专业版", "RoboForm.exe"],
)  # fmt: skip
def test_apps_that_hold_secrets_are_private(app):
    assert Privacy().excludes(app, "")


@pytest.mark.parametrize(
    "page",
    ["中国工商银行个人网上银行", "支付宝收银台", "京东-收银台", "登录 - 支付宝",
     "Checkout - Acme Store", "Amazon.com Checkout", "Sign in to Online Banking", "Sign In | Chase",
     "HSBC Online Banking", "Log in to your PayPal account",
     "Bank of America | Online Banking | Log In"],
)  # fmt: skip
def test_banking_and_payment_pages_are_private(page):
    assert Privacy().excludes("Google-chrome", f"{page} - Google Chrome")


@pytest.mark.parametrize(
    ("app", "title"),
    [
        ("Code", "bank_account.py - checkout - Visual Studio Code"),
        ("xterm", "git checkout"),
        ("unknown-editor", "checkout_test.py"),
        ("chrome", "Bank of England holds rates - BBC News"),
        ("chrome", "The future of online banking | Some Paper"),
        ("chrome", "Online banking outage hits thousands | Some Paper"),
        ("chrome", "Online banking - Wikipedia"),
        ("chrome", "actions/checkout: Action for checking out a repo"),
        ("chrome", "Checkout · Issue #12 · acme/shop · GitHub"),
        ("chrome", "Git - git-checkout Documentation"),
        ("chrome", "Sign in - Google Accounts"),
        ("chrome", "多家银行下调网上银行转账限额_新浪财经"),
        ("chrome", "如何开通网上银行_百度搜索"),
        ("WINWORD.EXE", "网上银行需求说明.docx"),
    ],
)
def test_work_about_banks_is_recorded(app, title):
    assert not Privacy().excludes(app, title)
