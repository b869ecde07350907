from datetime import datetime, timedelta
from unittest.mock import Mock
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.actions import NOW, as_captured, rows, score
from deskstream.agents.actions.cards import is_sure
from deskstream.agents.actions.planner import Planner
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.actions.rules.times import time_in
from deskstream.agents.actions.sightings import WINDOW
from deskstream.agents.directory import edited
from deskstream.schemas.actions import (
    CALENDAR,
    COPY,
    MAX_ACTIONS,
    NAVIGATE,
    OPEN_URL,
    REPLY,
    SURE,
    TODO,
    VAGUE,
    Draft,
)
from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.events import DirectoryEdit, Planned, Screen
from deskstream.streams.redaction import redact

NEW_YORK = ZoneInfo("America/New_York")
WEDNESDAY = datetime(2026, 3, 4, 10, 12, tzinfo=NEW_YORK)
REQUIRED = {
    CALENDAR: ("title", "start_time"),
    TODO: ("title",),
    NAVIGATE: ("destination_text",),
    REPLY: ("reply_text",),
    COPY: ("text",),
    OPEN_URL: ("url",),
}


def drafts(text: str, locale: str = "en-US", *, strict: bool = False) -> list[Draft]:
    messages = messages_in(text, WEDNESDAY, locale, strict=strict)
    return [draft for message in messages for draft in message.drafts]


def table(rows: str) -> list[list[str]]:
    return [row.strip().replace(" // ", "\n").split(" | ") for row in rows.strip().splitlines()]


def test_the_example_of_the_specification() -> None:
    now = datetime(2026, 1, 24, 10, 12, 30, tzinfo=ZoneInfo("Asia/Shanghai"))
    [message] = messages_in("明天下午两点在新主楼B座512开组会", now, "zh-CN")
    [draft] = message.drafts
    assert draft.slots == {
        "title": "组会",
        "start_time": "2026-01-25T14:00:00+08:00",
        "end_time": "2026-01-25T15:00:00+08:00",
        "location_text": "新主楼B座512",
    }
    assert draft.slot_confidence == {"title": 0.9, "start_time": 0.78, "location_text": 0.85}
    assert "明天下午两点" in [evidence.text_snippet for evidence in draft.evidence]


EVENTS = table("""
    Design review // When: Thu 3pm // Where: Room 4 | Design review | 03-05T15:00
    Let's meet tomorrow. 3pm at the cafe. | Meeting | 03-05T15:00
    Could we have the planning meeting on // Friday at 3pm? | Planning meeting | 03-06T15:00
    Ann: budget review Friday 2pm // Bob: ok // Ann: moved to 4pm | Budget review | 03-06T16:00
    Yesterday 14:02 // Ann // lunch tomorrow at 12? | Lunch | 03-04T12:00
    Sent: Monday, March 2, 2026 4:15 PM // Demo in 3 days at 11am | Demo | 03-05T11:00
    Meeting with Dr. Patel on the 12th at 11 | Meeting with Dr. Patel | 03-12T11:00
    Board meeting on 12 March 2026, 14.30-16.00 | Board meeting | 03-12T14:30
    Your appointment was moved from Mar 5 at 2pm to Mar 9 at 4pm | Appointment | 03-09T16:00
    Can't do lunch today, how about Friday at 1? | Lunch | 03-06T13:00
    We have a retro at half past three | Retro | 03-04T15:30
    Dinner at Luigi's, 7:30 Saturday | Dinner | 03-07T19:30
    Zoom call in half an hour | Zoom call | 03-04T10:42
    Workshop tomorrow 11-1pm | Workshop | 03-05T11:00
    Interview March 19, 11am PT | Interview | 03-19T14:00
    Don't forget the dentist tomorrow at 4 | Dentist | 03-05T16:00
    周五下午3点到5点在302会议室做季度复盘 | 季度复盘 | 03-06T15:00
    下周三上午9:30和王总开会 | 和王总开会 | 03-11T09:30
    两点半开组会 | 组会 | 03-04T14:30
    明天的会推迟到下周一上午十点 | 会议 | 03-09T10:00
    时间：3月6日（周五）下午3点 // 地点：行政楼201 // 主题：安全培训 | 安全培训 | 03-06T15:00
    星期一 14:02 // 下周二晚上七点一刻聚餐 | 聚餐 | 03-10T19:15
    我们明天下 // 午两点开组会 | 组会 | 03-05T14:00
    明天2pm在Zoom开weekly meeting | weekly meeting | 03-05T14:00
    北京时间3月10日上午9点答辩 | 答辩 | 03-09T21:00
    Tomorrow at 15:00: dentist | Dentist | 03-05T15:00
    Friday at 3: dentist | Dentist | 03-06T15:00
    Doctor's appointment tomorrow at 3pm | Doctor's appointment | 03-05T15:00
    Doctor Patel will see you tomorrow at 3pm | Doctor Patel | 03-05T15:00
    Hi Tom, tomorrow at 3pm works | Meeting | 03-05T15:00
    Hi Tom, // Tomorrow at 3pm in Room 4? | Meeting | 03-05T15:00
    明天下午三点的会别忘了 | 会议 | 03-05T15:00
    明天下午三点的会你来吗 | 会议 | 03-05T15:00
    明天的高数课调到下午两点 | 高数课 | 03-05T14:00
    您预约的洗牙时间为明天15:00 | 洗牙 | 03-05T15:00
    师傅明天上午九点上门修空调 | 上门修空调 | 03-05T09:00
    下週二上午十點半在會議室面試 | 面試 | 03-10T10:30
""")


@pytest.mark.parametrize(("text", "title", "start"), EVENTS)
def test_events(text: str, title: str, start: str) -> None:
    [draft] = drafts(text)
    assert (draft.slots["title"], str(draft.slots["start_time"])[5:16]) == (title, start)


# Model-labelled. A start with no hour is a whole day.
CHINESE = table("""
    明早九点半部门例会，别迟到 | 03-05T09:30
    后天下午3点跟客户过一下合同 | 03-06T15:00
    下周一上午10点产品需求评审，请大家提前看文档 | 03-09T10:00
    今晚8点线上对一下进度 | 03-04T20:00
    周五下午四点一刻在小会议室碰一下 | 03-06T16:15
    @所有人 明天上午十点全员大会，地点三楼报告厅 | 03-05T10:00
    本周五14:00-16:00进行消防演练 | 03-06T14:00
    王总约了周四下午两点半谈预算 | 03-05T14:30
    下下周二上午九点项目验收 | 03-17T09:00
    明天中午十二点半一起吃饭 | 03-05T12:30
    今天下午三点二十开站会 | 03-04T15:20
    客户明天上午十一点到公司，你来接待一下 | 03-05T11:00
    下周三下午两点到四点新员工培训 | 03-11T14:00
    咱们四十分钟后开会 | 03-04T10:52
    一个半小时后在大厅集合 | 03-04T11:42
    明天下午差一刻三点开会 | 03-05T14:45
    明天上午十点差五分在门口集合 | 03-05T09:55
    周五下午三点过十分面试 | 03-06T15:10
    各位家长：本周五下午4:30在各班教室召开家长会，请准时参加。 | 03-06T16:30
    通知：3月12日（星期四）上午8:00举行期中考试，请带好文具。 | 03-12T08:00
    请同学们于3月9日早上7:50到操场集合 | 03-09T07:50
    兹定于2026年3月18日下午2时30分在学术报告厅举行开题答辩 | 03-18T14:30
    二〇二六年三月二十日上午九时召开职工代表大会 | 03-20T09:00
    下周一早上八点升旗仪式，请穿校服 | 03-09T08:00
    本周六上午9点至11点半补课 | 03-07T09:00
    3月13号全天春游 | 03-13
    明天的高数课调到下午两点 | 03-05T14:00
    请各位家长明天下午5点到校门口接孩子 | 03-05T17:00
    三月十五号晚上七点班会 | 03-15T19:00
    这周日中午12点去奶奶家吃饭 | 03-08T12:00
    妈，我周六早上七点的高铁 | 03-07T07:00
    明晚六点半老地方见 | 03-05T18:30
    礼拜六下午三点带孩子去打疫苗 | 03-07T15:00
    大后天上午十点陪爸去医院复查 | 03-07T10:00
    周六晚7点半看电影，票已经买好了 | 03-07T19:30
    明儿早上八点半出发 | 03-05T08:30
    下个月8号表姐结婚 | 04-08
    周日傍晚五点去机场接你 | 03-08T17:00
    今天晚上十点视频 | 03-04T22:00
    师傅明天上午九点上门修空调 | 03-05T09:00
    明天晚上7点，海底捞，不见不散 | 03-05T19:00
    周末爬山，周六早上6点半小区门口集合 | 03-07T06:30
    【市一医院】您已成功预约3月10日上午09:30心内科门诊，请提前15分钟取号。 | 03-10T09:30
    【铁路12306】您已购3月8日G102次，上海虹桥站08:05开，请提前进站。 | 03-08T08:05
    【东方航空】您预订的MU5101航班将于3月9日14:20起飞，请提前2小时到达机场。 | 03-09T14:20
    【口腔诊所】温馨提示：您预约的洗牙时间为明天15:00，如需取消请致电。 | 03-05T15:00
    【驾校】您的科目二考试安排在2026-03-16 08:30，请携带身份证。 | 03-16T08:30
    您好，您的面试时间为3月11日（周三）下午14:00，请准时参加 | 03-11T14:00
    【体检中心】请于3月7日上午8点空腹到院体检 | 03-07T08:00
    您已预订本周五18:30的4人位，期待光临 | 03-06T18:30
    明天下午三點開會 | 03-05T15:00
    下週二上午十點半在會議室面試 | 03-10T10:30
    禮拜五晚上七點聚餐 | 03-06T19:00
    後天早上九點看醫生 | 03-06T09:00
    這週六下午兩點見面 | 03-07T14:00
    3月12號下午4時舉行家長會 | 03-12T16:00
    會議改到下個禮拜三下午兩點 | 03-11T14:00
    半小時後開會 | 03-04T10:42
    大後天中午十二點一起吃飯 | 03-07T12:00
    明天下午３点开会 | 03-05T15:00
    ３月１０日１４：３０项目评审 | 03-10T14:30
    周五上午１０：００～１１：３０培训 | 03-06T10:00
    ２０２６／３／１２ 上午９點 口試 | 03-12T09:00
    下周五 下午 3 点 开会 | 03-13T15:00
    3.12下午两点组会 | 03-12T14:00
    明天早上9.30开会 | 03-05T09:30
    周五下午三四点开会 | 03-06T15:00
    明天午休后一点半开会 | 03-05T13:30
    昨天说的评审定在周五上午十点 | 03-06T10:00
    每周五下午四点开周会，这周开始 | 03-06T16:00
    明天下午两点的需求会别忘了带电脑 | 03-05T14:00
    各位，周五上午十点在大会议室过季度OKR，麻烦提前准备一下材料 | 03-06T10:00
    下周二下午三点我去你们公司拜访，方便吗 | 03-10T15:00
    周四晚八点腾讯会议，会议号123 456 789 | 03-05T20:00
    好的，那就明天上午十点见 | 03-05T10:00
    面试约在了下周一下午两点 | 03-09T14:00
    已经帮您约好了周六上午十点的牙医 | 03-07T10:00
    我订了明晚七点的位子 | 03-05T19:00
    今天下班后六点半打羽毛球 | 03-04T18:30
    下午茶改成三点半了 | 03-04T15:30
    原定周四上午的培训改为周五下午两点 | 03-06T14:00
    明天不开晨会了，改到后天早上九点 | 03-06T09:00
    3月20日（周五）19:00，学校礼堂举办迎新晚会，欢迎大家参加 | 03-20T19:00
    请家长于周五下午3:30准时到校参加开放日活动 | 03-06T15:30
    下周三第一节课8:00随堂测验 | 03-11T08:00
    因天气原因，运动会顺延至3月16日 | 03-16
    宝宝周六上午10点有游泳课 | 03-07T10:00
    爸，明天中午11点40到站，来接我一下 | 03-05T11:40
    周六晚上六点外婆八十大寿，在福满楼 | 03-07T18:00
    明天凌晨两点系统升级，需要值班 | 03-05T02:00
    今晚十二点上线 | 03-05T00:00
    尊敬的客户，您预约的车辆保养时间为2026年03月10日 09:00，请准时到店。 | 03-10T09:00
    【猫眼】您已购买03月07日19:30《流浪地球》，取票码123456 | 03-07T19:30
    您的挂号已成功，就诊时间：03-09 14:30，科室：皮肤科 | 03-09T14:30
    【物业】3月8日上午9:00-12:00停水检修 | 03-08T09:00
    請各位同仁於下週三上午10:00至會議室參加教育訓練 | 03-11T10:00
    星期六晚上6點半在餐廳門口集合 | 03-07T18:30
    下星期一下午二點開會 | 03-09T14:00
    ３／１０（二）１４：００ 專案會議 | 03-10T14:00
    下礼拜二早八点开会 | 03-10T08:00
    周5下午4点开会 | 03-06T16:00
    明天下午2点1刻面试 | 03-05T14:15
    明下午三点开会 | 03-05T15:00
    今儿晚上八点吃烧烤 | 03-04T20:00
    十号上午九点半答辩 | 03-10T09:30
    本月底最后一天下午三点盘点 | 03-31T15:00
    三天后上午十点复诊 | 03-07T10:00
    下周的周三上午十点开会 | 03-11T10:00
    明天10点05分的飞机 | 03-05T10:05
    明天上午有空吗？十点开个会 | 03-05T10:00
""")


@pytest.mark.parametrize(("text", "start"), CHINESE)
def test_ordinary_chinese_messages(text: str, start: str) -> None:
    [draft] = [draft for draft in drafts(text, "zh-CN") if draft.type == CALENDAR]
    assert str(draft.slots["start_time"])[5 : 10 if "all_day" in draft.slots else 16] == start


CHANGED = table("""
    Tomorrow's 3pm review is pushed back an hour | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Ann: pushed back an hour | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Bob: can we push it by 30 minutes? | 03-05T15:30 | sure
    Review tomorrow at 3pm // The review is postponed by a week | 03-12T15:00 | sure
    Review tomorrow at 3pm // moved up half an hour | 03-05T14:30 | sure
    Review tomorrow at 3pm // We'll start 15 minutes later | 03-05T15:15 | sure
    Review tomorrow at 3pm // pushed back an hour // delayed another 30 min | 03-05T16:30 | sure
    Review tomorrow at 3pm // moved to 4pm // pushed back an hour | 03-05T17:00 | sure
    Review tomorrow at 3pm, pushed back an hour to 4pm | 03-05T16:00 | sure
    Review tomorrow at 3pm // moved forward an hour | 03-05T14:00 | asks
    Review tomorrow at 3pm // it's been pushed back a bit | 03-05T15:00 | asks
    Review tomorrow at 3pm // my train is delayed 20 minutes | 03-05T15:00 | sure
    Interview tomorrow at 3pm, please arrive 15 minutes early | 03-05T15:00 | sure
    Dinner tomorrow at 7pm // moved to 8 | 03-05T20:00 | sure
    明天下午三点的组会推迟一小时 | 03-05T16:00 | sure
    张三：明天下午三点开组会 // 张三：推迟一小时 | 03-05T16:00 | sure
    明天下午三点开组会 // 组会提前半小时 | 03-05T14:30 | sure
    明天下午三点的评审往后推两天 | 03-07T15:00 | sure
    明天下午三点的评审延期一周 | 03-12T15:00 | sure
    明天下午三点的组会推迟一小时到四点 | 03-05T16:00 | sure
    明天下午三点开组会 // 组会要推迟一会儿 | 03-05T15:00 | asks
    明天下午三点面试，请提前十分钟到 | 03-05T15:00 | sure
    Ann: review tomorrow at 3pm? // Bob: how about 5? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm? // Bob: Can't do 3, what about 4:30? | 03-05T16:30 | asks
    Ann: review tomorrow at 3pm? // Bob: can we do Friday instead? | 03-06T15:00 | asks
    Ann: review tomorrow at 3pm? // Bob: 4pm? | 03-05T16:00 | asks
    Ann: review tomorrow at 3pm? // Bob: 3pm works | 03-05T15:00 | sure
    Ann: dinner tomorrow at 7pm? // Bob: how about 8? | 03-05T20:00 | asks
    Ann: review tomorrow at 3pm // Bob: 5 works better for me | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: I have a clash, would 5pm be possible? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: how about 5 in my office? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: an hour later? | 03-05T16:00 | asks
    Ann: review tomorrow at 3pm // Bob: let's do it an hour later | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Bob: I'll be 10 minutes late | 03-05T15:00 | sure
    Review tomorrow at 3pm // Let's push the review back by two hours | 03-05T17:00 | sure
    Review tomorrow at 3pm to push the release for 2 weeks | 03-05T15:00 | sure
    Meeting tomorrow at 3pm about the delayed launch | 03-05T15:00 | sure
    Meeting tomorrow at 3pm to change the 30 minute timeout | 03-05T15:00 | sure
    明天下午三点开会，我晚十分钟到 | 03-05T15:00 | sure
    明天下午三点开会，大家提前十分钟 | 03-05T15:00 | sure
    明天下午三点开会 // 三点不行，五点可以吗 | 03-05T17:00 | asks
    Review tomorrow at 3pm // actually Friday is my day off | 03-05T15:00 | sure
    how about 5? | 03-04T17:00 | asks
    张三：明天下午三点开会？ // 李四：四点怎么样？ | 03-05T16:00 | asks
    张三：明天上午十点开会？ // 李四：要不两点吧 | 03-05T14:00 | asks
    Lunch tomorrow at 12 or 1? | 03-05T12:00 | asks
    Lunch tomorrow, 12 or 1? | 03-05T12:00 | asks
    Call tomorrow 7 or 8pm | 03-05T19:00 | asks
    Call tomorrow at 10:15 or 10:45 | 03-05T10:15 | asks
    Call tomorrow at 9am or 9pm | 03-05T09:00 | asks
    Review on March 10 or 11 at 2pm | 03-10T14:00 | asks
    明天下午三点或者四点开会 | 03-05T15:00 | asks
    周四或五下午三点开会 | 03-05T15:00 | asks
    周五下午三四点开会 | 03-06T15:00 | asks
    Review tomorrow morning | 03-05T09:00 | asks
    Dinner tonight | 03-04T19:00 | asks
    明天下午开组会 | 03-05T14:00 | asks
    Review tomorrow at 3pm // Is the review cancelled? | 03-05T15:00 | sure
    Review tomorrow at 3pm // The review is not cancelled | 03-05T15:00 | sure
""")


@pytest.mark.parametrize(("text", "start", "verdict"), CHANGED)
def test_a_time_that_is_moved_disputed_or_left_open(text: str, start: str, verdict: str) -> None:
    [draft] = [draft for draft in drafts(text) if draft.type == CALENDAR]
    assert str(draft.slots["start_time"])[5:16] == start
    assert is_sure(draft) == (verdict == "sure")


TODOS = table("""
    Please review the draft by end of week | Review the draft | 03-06T23:59
    Can you send me the deck? I need it by Friday. | Send me the deck | 03-06T23:59
    Could you take a look at my PR before EOD? | Take a look at my PR | 03-04T18:00
    remind me to call Jo at 5pm | Call Jo | 03-04T17:00
    请于3月10日前提交开题报告 | 提交开题报告 | 03-10T23:59
    月底前把发票寄给我 | 把发票寄给我 | 03-31T23:59
    下班前把周报发群里 | 把周报发群里 | 03-04T18:00
    小李，周五前把报告发给小王 | 把报告发给小王 | 03-06T23:59
    明天开会前把报告发给小王 | 把报告发给小王 | 03-05T23:59
    请在本周五（3月6日）前交报销单 | 交报销单 | 03-06T23:59
    明天3点左右前交报销单 | 交报销单 | 03-05T15:00
    提醒：周五前交报销单 | 交报销单 | 03-06T23:59
    Report due Friday // The deadline is pushed back a week | Report | 03-13T23:59
    方案明天给我 | 方案给我 | 03-05T23:59
    王经理，报价单周五发我 | 报价单发我 | 03-06T23:59
    Hi Tom, the report is due Friday | Report | 03-06T23:59
    Hi Tom, can you send it by Friday? | Send it | 03-06T23:59
    Could you send the updated // budget by Friday? | Send the updated budget | 03-06T23:59
    Please review the quarterly // figures by Friday. | Review the quarterly figures | 03-06T23:59
""")


@pytest.mark.parametrize(("text", "title", "due"), TODOS)
def test_todos(text: str, title: str, due: str) -> None:
    [draft] = drafts(text)
    assert (draft.type, draft.slots["title"], str(draft.slots["due_time"])[5:16]) == (
        TODO,
        title,
        due,
    )


OTHERS = table("""
    see www.shop.example/bar. | url | https://www.shop.example/bar
    看这个https://a.example/x，挺好 | url | https://a.example/x
    (docs: https://a.example/f_(x)) | url | https://a.example/f_(x)
    Your confirmation number is ABX42K | text | ABX42K
    取件码8-3-2041 | text | 8-3-2041
    How do I get to Pier 39? | destination_text | Pier 39
    meet me at 221b baker street | destination_text | 221b baker street
    come to 45 west 3rd st | destination_text | 45 west 3rd st
    地址是上海市徐汇区漕溪北路88号 | destination_text | 上海市徐汇区漕溪北路88号
    你觉得这版怎么样？ | reply_text | 收到，我看一下。
""")


@pytest.mark.parametrize(("text", "slot", "value"), OTHERS)
def test_links_codes_places_and_replies(text: str, slot: str, value: str) -> None:
    assert [draft.slots for draft in drafts(text)] == [{slot: value}]


@pytest.mark.parametrize("place", [" in R...", " in Ro…", " at Cafe Ro...", "，在新主楼B…"])
def test_a_place_that_is_cut_short_is_left_out(place: str) -> None:
    [draft] = drafts(f"Design review tomorrow at 2pm{place}")
    assert "location_text" not in draft.slots


@pytest.mark.parametrize(
    ("old", "done", "new", "kept"),
    [
        ("2026-03-06 23:59", False, "2026-03-13 23:59", "2026-03-06 23:59"),
        ("2026-03-13 23:59", False, "2026-03-06 23:59", "2026-03-06 23:59"),
        ("2026-03-06", False, "2026-03-06 09:00", "2026-03-06 09:00"),
        ("2026-03-06 23:59", True, "2026-03-13 23:59", "2026-03-13 23:59"),
        ("2026-03-06 23:59", False, "", "2026-03-06 23:59"),
        ("spring", False, "2026-03-13 23:59", "2026-03-13 23:59"),
    ],
)
def test_a_to_do_keeps_its_earlier_open_due_date(old: str, done: bool, new: str, kept: str) -> None:
    edit = DirectoryEdit(user="ada", at=WEDNESDAY, action="add", entry=Entry(name="Pay", due=new))
    [task] = edited(Directory((Task(name="Pay", due=old, done=done),)), edit).tasks
    assert (task.due, task.done) == (kept, False)


NOTHING = table("""
    Ann: lunch tomorrow at 12? // Bob: sure // Ann: sorry, lunch is cancelled
    张三：明天下午三点开评审会 // 张三：会议取消
    The meeting took place on March 2 at 3pm
    No standup tomorrow at 10
    I'm in a meeting until 3
    standup notes from Monday are in the wiki
    Happy birthday! Hope today is great
    meeting Feb 30 at 3pm
    Today // Dana Lee 10:32 AM // Monday, March 2nd // 昨天 10:30
    2026-03-05 09:58:31 INFO meeting scheduled
    schedule("meeting tomorrow at 3pm")
    Please check your connection and try again
    Navigate to Settings > General
    Error code 5003
    it is 2 miles down the road
    we went to 3 different street markets
    快一点，这个方案有两点问题
    我今天开了一天的会
""")


@pytest.mark.parametrize("text", [row[0] for row in NOTHING])
def test_text_that_asks_for_nothing(text: str) -> None:
    assert drafts(text) == []


@pytest.mark.parametrize("text", ["passcode is 482913", "https://a.example/?token=abc123def456"])
def test_nothing_redacted_is_offered(text: str) -> None:
    assert drafts(text) and not drafts(redact(text))


@pytest.mark.parametrize(
    ("phrase", "lowest", "highest"),
    [
        ("2026-03-25 14:00", 0.8, 1),
        ("明天下午两点", SURE, 0.79),
        ("明天下午", VAGUE, 0.69),
        ("next Friday 3pm", VAGUE, 0.69),
        ("tomorrow at 7", VAGUE, 0.69),
        ("9am", VAGUE, 0.69),
        ("下周找时间", 0, VAGUE),
    ],
)
def test_confidence_bands(phrase: str, lowest: float, highest: float) -> None:
    when = time_in(phrase, WEDNESDAY, "en-US")
    assert when and lowest <= when.confidence <= highest


@pytest.mark.parametrize("phrase", ["Tuesday, March 11 at 2pm", "March 8 at 2:30am", "5/4 at 2pm"])
def test_two_readings_are_a_conflict(phrase: str) -> None:
    when = time_in(phrase, WEDNESDAY, "en")
    assert when and when.conflict


@pytest.mark.parametrize(("locale", "day"), [("en-US", "2026-05-04"), ("en-GB", "2026-04-05")])
def test_the_locale_orders_a_date(locale: str, day: str) -> None:
    [draft] = drafts("call on 5/4 at 2pm", locale)
    assert str(draft.slots["start_time"]).startswith(day) and not draft.conflict


def test_whole_days_end_at_the_midnight_after_the_last() -> None:
    [draft] = drafts("conference March 7-9")
    assert draft.slots["all_day"] is True
    assert draft.slots["start_time"] == "2026-03-07T00:00:00-05:00"
    assert draft.slots["end_time"] == "2026-03-10T00:00:00-04:00"


@pytest.mark.parametrize("above", ["", "Bob 10:31 AM\nsounds good\n", "Today\nnice work\n"])
def test_a_slice_is_the_same_whatever_scrolls_by(above: str) -> None:
    text = f"{above}[10:32] Ann: lunch tomorrow at 12?\nBob: sure"
    [message] = messages_in(text, WEDNESDAY, "en-US")
    assert text[message.start : message.end] == "lunch tomorrow at 12?"


def test_strict_takes_only_what_is_plainly_personal() -> None:
    assert drafts("Let's meet tomorrow at 3pm", strict=True)
    assert drafts("请周五前提交报告", strict=True)
    for text in (
        "The review is tomorrow at 3pm",
        'Type "meet me tomorrow at 3pm"',
        "www.a.example",
    ):
        assert messages_in(text, WEDNESDAY, "en-US", strict=True) == []


def test_an_ordinary_day_gives_no_card() -> None:
    screens = [row["text"] for row in rows("ordinary-day")]
    found = [(s, m) for s in screens for m in messages_in(s, NOW, "en-US", strict=True)]
    assert [text[m.start : m.end] for text, m in found if m.drafts] == []
    assert [m.text for row in rows("ordinary-day") for m in as_captured(row) if m.drafts] == []


def test_the_tune_split_is_read_right() -> None:
    def is_missed(row: dict) -> bool:
        counts, _ = score(row)
        return any(counts[k, "false"] or counts[k, "right"] < counts[k, "wanted"] for k, _ in counts)

    assert [row["text"] for row in rows("tune") if is_missed(row)] == []


def inbox_after(*screens: str) -> list[str]:
    """The titles of the open events, with a ? if in doubt. A screen may start with `chat>`."""
    log: list[Planned] = []
    archive, sink = Mock(), Mock(**{"during.return_value": []})
    for n, shown in enumerate(screens):
        chat, _, text = shown.rpartition(">")
        now = WEDNESDAY + timedelta(minutes=20 * n)
        window = {"app": "Slack", "title": chat or "team", "text": text}
        screen = Screen(user="ada", at=now, device="desk", timezone=str(NEW_YORK), **window)
        histories = {plan.plan_id: [p for p in log if p.plan_id == plan.plan_id] for plan in log}
        archive.events.return_value = {"ada": [screen]}
        archive.plan_histories = lambda spans, own=histories: dict.fromkeys(spans, own)
        log += Planner(archive, sink, False).plan({"ada": [(now, now + WINDOW)]}, now)
    return [
        f"{offer.action.slots['title']}{'?' * offer.action.requires_confirmation}"
        for plan in {plan.plan_id: plan for plan in log}.values()
        for offer in plan.offers
        if offer.expires > now and offer.action.type == CALENDAR
    ]


REVIEW, GROUP = "Design review tomorrow at 3pm", "明天下午两点开组会"
OFF = "the 3pm review is cancelled"


@pytest.mark.parametrize(
    ("screens", "left"),
    [
        ([REVIEW, OFF], []),
        ([REVIEW, f"other>{OFF}"], []),
        ([REVIEW, f"{REVIEW}\nsorry, cancelled"], []),
        ([REVIEW, "Cancelling tomorrow's design review, sorry"], []),
        ([REVIEW, "Tomorrow's meeting is called off"], []),
        ([REVIEW, OFF, REVIEW], []),
        ([GROUP, "组会取消了"], []),
        ([GROUP, "明天的組會不開了"], []),
        ([GROUP, "老师出差，明天下午的会取消"], []),
        ([GROUP, "明天上午的会取消"], ["组会"]),
        ([GROUP, "组会取消了吗"], ["组会"]),
        ([GROUP, "组会没有取消"], ["组会"]),
        ([GROUP, "订单取消了"], ["组会"]),
        ([REVIEW, "the 4pm review is cancelled"], ["Design review"]),
        ([REVIEW, "the budget review is cancelled"], ["Design review"]),
        ([REVIEW, "Friday's review is cancelled"], ["Design review"]),
        ([REVIEW, "Is the review cancelled?"], ["Design review"]),
        ([REVIEW, "If the review is cancelled, go home"], ["Design review"]),
        ([REVIEW, "I can no longer find the review doc"], ["Design review"]),
        ([REVIEW, "never mind"], ["Design review"]),
        ([REVIEW, "other>the review is cancelled"], ["Design review"]),
        ([f"{OFF}\n{REVIEW}"] * 2, ["Design review"]),
        ([REVIEW, OFF, "Back on: design review at 3pm tomorrow", OFF], ["Design review"]),
        ([REVIEW, "Code review Friday 1pm", "review cancelled"], ["Design review?", "Code review?"]),
        ([REVIEW, "The design review is pushed back an hour"], ["Design review?"]),
        ([REVIEW, f"{REVIEW}\npushed back an hour"], ["Design review"]),
        ([GROUP, "组会推迟一小时"], ["组会?"]),
    ],
)
def test_a_later_cancellation_or_move(screens: list[str], left: list[str]) -> None:
    assert inbox_after(*screens) == left


PIECES = sorted({word for row in EVENTS + TODOS + OTHERS for word in row[0].split()})
PIECES += [
    "\n",
    "\ud800",
    "İ",
    "9999-12-31",
    "0000-01-01",
    "24:00",
    "2月30日",
    "utc+99",
    "\0",
    "Today",
]


@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join),
    st.just(WEDNESDAY) | st.datetimes(timezones=st.just(NEW_YORK)),
    st.booleans(),
)
@example("meeting 9999-12-31 at 11:30pm", WEDNESDAY, False)
def test_any_text_gives_drafts_that_quote_it(text: str, now: datetime, strict: bool) -> None:
    time_in(text, now, "en")
    for message in messages_in(text, now, "en", strict=strict):
        assert len(message.drafts) <= MAX_ACTIONS
        for draft in message.drafts:
            quoted = {evidence.slot: evidence.text_snippet for evidence in draft.evidence}
            assert all(q and q in text[message.start : message.end] for q in quoted.values())
            for slot in REQUIRED[draft.type]:
                assert draft.slots[slot] and slot in quoted and slot in draft.slot_confidence
