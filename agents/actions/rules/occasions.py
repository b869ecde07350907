"""Words for things that go in a calendar."""

from deskstream.agents.actions.rules.patterns import Bilingual

_ALL_DAY_ENGLISH = (
    "offsite|off-site|conference|wedding|birthday(?<!happy birthday)|anniversary|retreat|hackathon"
    "|summit|festival"
    "|holiday|vacation|trip|graduation|pto|ooo|out of office"
)
_ALL_DAY_CHINESE = (
    "团建|婚礼|结婚|生日|出差|放假|休假|请假|年假|旅游|运动会|峰会|展会|纪念日|春游|秋游"
)
OCCASION = Bilingual(
    "meeting|mtg|call|sync|standup|stand-up|huddle|review|retro|retrospective|demo|interview|1:1"
    "|1-1"
    "|one-on-one|kickoff|kick-off|planning|workshop|webinar|seminar|lecture|class|lesson|session"
    "|training|onboarding|presentation|briefing|debrief|all-hands|all hands|town hall|townhall"
    "|check-in|catch-up|catchup|walkthrough|postmortem|office hours|appointment|appt|dentist|doctor"
    "|checkup|check-up|cleaning|physio|vet|therapy|haircut|massage|viewing|inspection|consultation"
    "|lunch|dinner|breakfast|brunch|coffee|drinks|beers|pub|bbq|barbecue|picnic|party|potluck"
    "|happy hour|reservation|table for|movie|concert|gig|game|match|practice|rehearsal|recital|yoga"
    "|gym|tennis|soccer|football|badminton|climbing|hike|club|meetup|exam|midterm|defense|defence"
    "|flight|ceremony|reception|funeral|tour|quiz|karaoke|gala|fair|show|screening|tutorial|lab"
    "|hearing|visa|surgery|scan|fitting|shower|handover|pairing|grooming|swim|run|golf|squash"
    "|pilates|evening(?<=parents evening)|orientation|event"
    "|invitation|keynote|visit|supper|" + _ALL_DAY_ENGLISH,
    "开个?[^\0,。 ]{0,8}?会(?!儿)|会议(?!室|链接|号|纪要|记录)|(?:组|例|周|月|年|晨|早|晚|站|班|大"
    "|短|长|审|讨|布|动|享|书|流|结|报|唱|乐|讲|通|聚|约|个|求|目|门|度|长)会(?![不有很在被让])"
    "|的会(?![儿不有很员])"
    "|评审|面试|笔试|答辩|汇报|培训|讲座|上课|[^下逃]课(?![件本文题])|考试|体检(?!中心)"
    "|复诊|复查|门诊"
    "|看[病牙房展]|牙医|搬家|洗牙|理发|聚餐|[吃约]个?[早午晚]?饭|[早午晚][饭餐]"
    "|火锅|烧烤|喝[杯个]?(?:咖啡|茶|酒)|电影|爬山|[打踢]球|[羽篮足网]毛?球|健身|游泳|瑜伽|跑步|彩排"
    "|排练|直播|演出|比赛|航班|高铁|飞机|典礼|仪式|活动"
    "|就诊|(?<=\0)《[^》]{1,16}》|保养|验收|演练|口试|看医生|疫苗|补习|起飞"
    "|(?<![a-z])[gdkztc]\\d{1,4}次"
    "|复盘|面谈|拜访|演示|路演|沙龙|分享|(?<!成功)预约(?!的)|" + _ALL_DAY_CHINESE,
)
GATHERING = Bilingual(
    "meet|catch up|chat|talk|discuss|go over|go through|get together|hang out|see you|see u|see ya"
    "|let's do|we do|we say|lets do|how about|are you free|you free|are you available|works for"
    "|does that work"
    "|pick you up|come over|come by|swing by|hop on|jump on|touch base|regroup|pick this up|on for"
    "|it is$|be there|booked|join us",
    "见面|碰[个一头面]|集合|讨论|聊[聊一下]|过一?下|过方案|对一下|对齐|沟通|同步|见"
    "(?<![意看再听常可少不]见)(?![到过谅附])|约|聚|接你|有空|可以吗|行吗|吃|出发|参加|开始",
)
ALL_DAY = Bilingual(
    f"all day|all-day|save the date|{_ALL_DAY_ENGLISH}", f"全天|一整天|{_ALL_DAY_CHINESE}"
)
