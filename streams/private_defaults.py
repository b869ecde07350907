"""The windows that are private without being asked for: vaults, private browsing and banking."""

import re

from deskstream.streams.catalogue import BROWSING, app_key, recognise

_VAULTS = (
    r"1password|bitwarden|vaultwarden|keepass|lastpass|dashlane|enpass|nordpass|proton ?pass"
    r"|roboform|passbolt|sticky ?password|safeincloud|zoho vault"
)
_SECRET_APP = re.compile(
    rf"{_VAULTS}|\bkeeper|seahorse|kwallet|keychain|qtpass|macpass|strongbox|buttercup|pwsafe"
    r"|password ?(?:safe|manager)|kleopatra|veracrypt|cryptomator"
    r"|密码管理|密码箱|密碼管理|钥匙串|鑰匙圈"
    # Authenticators
    r"|authenticator|authy|winauth|otpclient|keysmith|yubioath|yubikey|okta ?verify|ente[ .]?auth"
    r"|duo ?(?:mobile|desktop)|securid|身份验证器|驗證器|动态口令|安全令牌"
    # Prompts for a password or PIN
    r"|pinentry|askpass|gcr-prompter|polkit|policykit|credentialuibroker|credential ?manager"
    r"|securityagent|coreautha|localauthentication|凭据管理器"
    # Wallets and banks
    r"|metamask|electrum|ledger[ -]?(?:live|wallet)|trezor|bitcoin[ -](?:qt|core)|monero-wallet"
    r"|(?:atomic|wasabi|trust|coinbase|blue|okx) ?wallet|imtoken|tokenpocket|onekey|钱包|錢包"
    r"|网上银行|网银|網路銀行|tor ?browser"
    r"|^(?:passwords|secrets|private|consent|logonui|credwiz|gksu|kdesu|exodus|sparrow|wallet"
    r"|2fas|step two|windows security|windows 安全中心|密码|密碼|支付宝)$"
)
_PRIVATE_TITLE = re.compile(
    r"\bprivate browsing\W*$|[(\[](?:incognito|private|inprivate|inkognito|无痕模式|无痕|隐身)[)\]]"
    r"|\binprivate\b|(?:- |new )incognito(?: tab)?(?: -|$)|privater modus|navigation privée"
    r"|navegación privada|隐私浏览|隱私瀏覽|无痕(?:模式|浏览|式|窗口)|無痕|プライベートブラウジング"
    r"|\bnew private (?:tab|window)(?: [-—–]|$)|\(private with tor\)"
    r"|私密浏览|私密瀏覽|隐身窗口|小号窗口",
    re.IGNORECASE,
)
_PROMPT_TITLE = re.compile(
    r"authentication required|authenticate|windows security|user account control"
    r"|credential manager|unlock (?:login )?keyring|enter (?:your )?(?:password|passphrase|pin)"
    r"|password required|需要(?:认证|身份验证|授权|密码)|用户[帐账]户控制"
    r"|windows 安全中心|凭据管理器|请?输入密码",
    re.IGNORECASE,
)
_VAULT_PAGE = re.compile(
    rf"{_VAULTS}|password manager|密码管理|passwords\.google|about:logins|://password-manager"
    r"|://settings/(?:passwords|payments)|://wallet",
    re.IGNORECASE,
)

_BANKS = (
    r"chase|wells fargo|bank of america|citi(?:bank)?|capital one|hsbc|barclays|lloyds|natwest"
    r"|santander|monzo|revolut|paypal|venmo|american express|schwab|fidelity|coinbase|binance"
)
_BANK = rf"(?:{_BANKS}|(?:[\w.&']+ ){{0,3}}(?:bank|banking|credit union)(?: of \w+| online)?)"
_SIGN_IN = r"(?:secure )?(?:sign|log)[ -]?(?:in|on)"
# Each must be a whole part of a title: a headline says more than the name of a page does.
_MONEY_PAGE = re.compile(
    r"(?:[\w.&']+ ){0,3}(?:online|internet|net|mobile|digital) ?banking"
    rf"(?: {_SIGN_IN})?|{_BANK} {_SIGN_IN}|{_SIGN_IN} to (?:your )?{_BANK}(?: account)?"
    r"|(?:secure |express |guest |[\w-]+\.com |paypal |stripe )?check ?out(?: page)?"
    r"|(?:add|select|choose|edit|update) (?:a |your )?payment method"
    r"|payment (?:details|information)"
    r"|(?:confirm|complete|secure) (?:your )?payment|place your order|3-?d secure|metamask"
    r"|\w{0,12}(?:网上银行|網上銀行|網路銀行|网络银行|网银|網銀)(?:大众版|专业版|登录|登入|首页|系统)?"
    r"|\w{0,8}(?:收银台|收銀台)|\w{0,10}(?:银行|銀行)(?:登录|登入)|登录\w{0,10}银行"
    r"|(?:确认|在线|订单|快捷|网银|银联在线|微信)(?:支付|付款)|订单结算页?|我的支付宝",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"\b(?:future|how|why|what|is|are|about|best|for|and|with)\b.*banking$|[的了在与和被将]|如何|怎么|什么",
    re.IGNORECASE,
)
_BANK_PART = re.compile(rf"{_BANK}(?:\.com)?|\w{{0,10}}(?:银行|銀行)|支付宝", re.IGNORECASE)
_ACCOUNT_PART = re.compile(
    rf"{_SIGN_IN}|(?:my )?accounts?(?: summary| overview| activity| details)?|statements|transfers?"
    r"|wallet|登录|登入|我的账户|账户(?:总览|查询)|转账(?:汇款)?|交易(?:记录|明细)",
    re.IGNORECASE,
)
_PARTS = re.compile(
    r" [-–—－·•] |: | ?[|｜] ?|(?<=[^\x00-\x7f])_|(?<=[^\x00-\x7f])[-—－]+|[-—－]+(?=[^\x00-\x7f])"
)
MAX_PART = 60

ADDRESSES = (
    "passwords.google.com vault.bitwarden.com my.1password.com lastpass.com/vault pass.proton.me"
    " checkout.stripe.com pay.google.com paypal.com/myaccount paypal.com/signin"
    " paypal.com/checkoutnow secure.chase.com secure.bankofamerica.com online.citi.com"
    " connect.secure.wellsfargo.com cashier.alipay.com excashier.alipay.com auth.alipay.com"
    " my.alipay.com cashier.95516.com mybank.icbc.com.cn ebsnew.boc.cn perbank.abchina.com"
    " ibsbjstar.ccb.com.cn pbsz.ebank.cmbchina.com"
)


def is_private(app: str, title: str, url: str) -> bool:
    if _SECRET_APP.search(app_key(app)) or _PRIVATE_TITLE.search(title):
        return True
    if _PROMPT_TITLE.fullmatch(title.strip()) or _is_private_firefox(app, title):
        return True
    if recognise(app, "").kind not in (BROWSING, None):
        return False
    return bool(_VAULT_PAGE.search(f"{title} {url}")) or _is_money_page(app, title, url)


def _is_money_page(app: str, title: str, url: str) -> bool:
    # On a site that is known for reading or for work, banking is only the subject.
    if recognise(app, title, url).kind not in (BROWSING, None):
        return False
    parts = [part.strip() for part in _PARTS.split(title) if len(part) <= MAX_PART]
    if any(_MONEY_PAGE.fullmatch(part) and not _ABOUT.search(part) for part in parts):
        return True
    return any(map(_BANK_PART.fullmatch, parts)) and any(map(_ACCOUNT_PART.fullmatch, parts))


def _is_private_firefox(app: str, title: str) -> bool:
    """In every language, only a private window has more in its title's end than the brand."""
    brand = "Mozilla Firefox"
    is_firefox = "firefox" in app.lower() or app == "Navigator"
    return is_firefox and brand in title and re.split(" [-—–] ", title)[-1] != brand
