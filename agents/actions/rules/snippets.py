"""Links to open and codes to copy."""

from deskstream.agents.actions.rules.patterns import Bilingual, Pattern
from deskstream.agents.actions.rules.said import Said
from deskstream.schemas.actions import COPY, OPEN_URL, Draft
from deskstream.streams.redaction import MARK

_HOST = Pattern(r"(?:https?://)?(?:[\w-]{1,63}\.){1,8}[a-z][\w-]{1,62}(?::\d{1,5})?(?:[/?#]|$)")
_CODE_NAME = Bilingual(
    "code|passcode|password|pin|otp|tracking|reference|ref|confirmation|meeting id|voucher|coupon"
    "|order number|order(?= #)|booking number|ticket number|case number|account number"
    "|invoice number",
    "(?:验证|校验|动态|取件|取货|提货|取餐|取票|兑换|邀请|优惠|确认|授权|门禁|入会|提取|密)码|单号"
    "|会议号|会议id|订单编号|预订号|账号|口令",
)
_NOT_TO_COPY = Pattern(r"\b(?:error|exit|status|return|zip|area|source|response|http|dress|of) $")
_GLUE = r"(?:[ :#是为-]|'s|\b(?:is|number|no\.|id|code|for (?:[a-z]{1,15} ){1,4}?is)){0,8}"
_CODE = r"(\d{3,4}(?: \d{3,4}){1,2}|[a-z\d][a-z\d_-]{2,38}[a-z\d#])(?![\w@/:%]|\.\w|[年月元点])"
_TO_VERIFY = Pattern(r"\b(?:use|enter) (\d{4,8}) to verify")
_AFTER_NAME = Pattern(_GLUE + _CODE)
_BEFORE_NAME = Pattern(r"(?<![\w.-])(\d{4,8})(?: is your| ?\(|,? ?[是为]| as your)[^,.。\d]{0,30}$")


def links(said: Said) -> list[Draft]:
    drafts = []
    for start, end in said.links:
        url = said.text[start:end]
        cut_short = said.text.startswith(("…", "..."), end)
        if _HOST.match(url.lower()) and MARK[:-1] not in url and not cut_short:
            url = url if url[0] in "hH" else f"https://{url}"
            drafts.append(said.draft(OPEN_URL, "url", url, 0.9, (start, end)))
    return drafts[:2]


def code(said: Said) -> Draft | None:
    for name in _CODE_NAME.every(said.folded, said.signs):
        if name[0] == "code" and _NOT_TO_COPY.before(said.folded, name.start()):
            continue
        found = _AFTER_NAME.match(said.folded, name.end())
        if not (found and _is_code(said.text[slice(*found.span(1))])):
            found = _BEFORE_NAME.before(said.folded, name.start(), 50)
        if found and not any(start <= found.start(1) < end for start, end in said.links):
            return said.draft(COPY, "text", said.text[slice(*found.span(1))], 0.9, found.span(1))
    if "verify" in said.signs and (found := _TO_VERIFY.search(said.folded)):
        return said.draft(COPY, "text", found[1], 0.9, found.span(1))
    return None


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) or (len(word) > 4 and word.isupper())
