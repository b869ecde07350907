"""Questions that want an answer. The draft only acknowledges, so that it commits to nothing."""

from deskstream.agents.actions.rules.patterns import Bilingual, is_chinese
from deskstream.agents.actions.rules.said import Said
from deskstream.schemas.actions import REPLY, Draft

_ASKS_FOR_ANSWER = Bilingual(
    "let me know(?! if you (?:have|need))|lmk|get back to me|please reply|please confirm"
    "|please advise"
    "|what do you think|wdyt|any update|any updates|any news|your thoughts",
    "回我|回复我|请回复|告诉我一声|给个[回答准]|跟我说一声|你觉得|你看呢|在吗",
)
_TO_READER = Bilingual(
    "you|your|u|ur|we|anyone|anybody|thoughts|ok|okay|should i|can i|shall i|is it|is the|is that"
    "|did the|has the|where is|where's|when is|when's|what time|which|what's|whats|want|any"
    "|anything|how's|how did|how many|how much",
    "你|您|咱|吗|没|[好行对要]不|(.)不\\1|什么时候|几点|哪|多少|怎么样|啥|什么",
)
_UNMARKED = Bilingual(
    "r u|are you|are u|do you|did you|did u|have you|can you|could you|what do you|when are you",
    "吗$|[你您].{0,20}(?:什么时候|几点|哪[个里天儿]|怎么样|了没|哪了|是不是|有没有|要不要)"
    "|[来去回在行]不[来去回在行]",
)
_RHETORICAL = Bilingual(
    "who even|who knew|who cares|why does|why do|why is|why would|can you believe|would you believe"
    "|did you know|you know|isn't it|are you kidding|how are you|guess what|what if"
    "|are you sure you"
    "|forgot your|was this|do you want to (?:save|delete|continue|allow)|looking for|ever wondered"
    "|don't have an account|how can i help|what's on your mind",
    "难道|谁[顶懂能知]|凭什么|不是吗|你敢信|你知道吗|能不能快|至于吗|何必|确定要|是否|忘记密码"
    "|有帮助吗",
)


def reply(said: Said) -> Draft | None:
    folded, signs = said.folded, said.signs
    question = "?" in said.live or ("?" in folded[-3:] and not said.links and "“" not in folded)
    asks = (
        _ASKS_FOR_ANSWER.search(folded, signs)
        or (question and _TO_READER.search(folded, signs))
        or (
            (unmarked := _UNMARKED.search(folded, signs))
            and unmarked.start() * folded.isascii() < 5
        )
    )
    if not asks or _RHETORICAL.search(folded, signs):
        return None
    text = "收到，我看一下。" if is_chinese(folded) else "Thanks, I've seen your message."
    return said.draft(REPLY, "reply_text", text, 0.5, (0, len(folded)))
