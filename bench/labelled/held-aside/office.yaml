user: 晓岚
timezone: Asia/Shanghai
language: zh
kinds:
  doc:
    app: wps.exe
    seconds: 70
    frames: ["{}.docx - WPS Office", "{}（修改稿）.docx - WPS Office", "{}({n}).docx - WPS Office", "{}{date}.docx - WPS Office"]
    forms: "{topic}说明 | 关于{topic}的请示 | 文字文稿{n} | 会议纪要 | {topic}要点 | 附件{n} | 新建 DOCX 文档"
  sheet:
    app: wps.exe
    seconds: 65
    frames: ["{}.xlsx - WPS Office", "副本{}.xlsx - WPS Office", "{}-{date}.xlsx - WPS Office"]
    forms: "{topic}明细 | {topic}汇总表 | 工作簿{n} | 导出数据_{id} | 统计表（{person}）"
  slides:
    app: wps.exe
    seconds: 85
    frames: ["{}.pptx - WPS Office", "{}V{n}.pptx - WPS Office", "{}终版.pptx - WPS Office"]
    forms: "演示文稿{n} | {topic}汇报 | 汇报材料"
  feishu:
    app: Feishu.exe
    seconds: 40
    brief: true
    frames: ["{} - 飞书"]
    forms: "{topic}沟通 | {topic}跟进表 | {person}的视频会议 | 未命名文档 | {person}提交的审批 | {topic}待办"
  wechat:
    app: WeChat.exe
    seconds: 28
    brief: true
    frames: ["{}"]
    forms: "{person} | {person}的聊天记录 | 群聊的聊天记录"
  web:
    app: msedge.exe
    seconds: 30
    frames: ["{} - Microsoft Edge"]
    forms: "{topic}_百度搜索 | {topic}怎么做 - 知乎 | {topic} 注意事项_百度搜索 | {topic} - 小红书 | {id}.pdf"
generic:
  - [12, WeChat.exe, 25, 微信]
  - [9, Feishu.exe, 28, 飞书]
  - [2, WeChat.exe, 9, 图片查看]
  - [2, WeChat.exe, 25, "{person}"]
  - [1, Feishu.exe, 220, 飞书会议]
  - [2, wps.exe, 8, 另存为]
  - [2, wps.exe, 7, WPS Office]
  - [2, msedge.exe, 5, 新建标签页 - Microsoft Edge]
  - [1, msedge.exe, 55, 豆包 - Microsoft Edge]
  - [2, explorer.exe, 9, 下载 - 文件资源管理器]
  - [1, Foxmail.exe, 25, 收件箱 - Foxmail]
behaviors:
  - {name: 摸鱼, match: [微博, 淘宝]}
no_project:
  with: 妈妈 | 老公 | 陈思雨 | 朵朵班主任
  about: 清明假期去哪玩 | 公积金提取 | 儿童咳嗽 | 空气炸锅食谱 | 个税退税 | 春装搭配 | 电脑卡顿 | 颈椎操
  wechat: 相亲相爱一家人 | 朋友圈 | 午饭搭子 | 三年二班家长群 | 订阅号
  web: 微博热搜 | 淘宝网 | 美团外卖 | 哔哩哔哩 | 中国铁路12306 | 杭州天气预报 | 今日头条
  feishu: 考勤打卡 | 全员公告 | 工作台
projects:
  - name: 春季经销商大会
    description: 3月下旬在千岛湖，约两百人
    match: [经销商大会, 会务]
    called: 经销商大会 | 千岛湖
    weight: 6
    days: [1, 18]
    with: 周建国 | 陈思雨 | 酒店小吴 | 林涛
    about: 分房 | 接送机 | 晚宴菜单 | 伴手礼 | 舞台搭建 | 座位安排 | 颁奖名单 | 签到 | 茶歇
    doc: 经销商大会执行方案 | 邀请函 | 主持词 | 周总致辞 | 场地租赁合同 | 参会须知
    sheet: 参会回执 | 会务预算 | 物料清单 | 流程表
    wechat: 千岛湖会务对接群 | 华东经销商群
    feishu: 大会筹备组 | 倒排计划
    slides: 同心致远主会场
    text: 标间还差十二间，麻烦今天确认 | 14:00 签到，18:30 欢迎晚宴
  - name: 新品上市
    description: 轻氧系列净水器的物料和推广
    match: [轻氧, 新品]
    called: 轻氧 | 新品
    weight: 5
    with: 林涛 | 设计阿凯 | 何静
    about: 详情页 | 卖点 | 达人投放 | 包装打样 | 首发价格 | 直播脚本 | 滤芯寿命 | 竞品对比
    slides: 轻氧上市方案 | Q3产品培训 | 传播节奏
    doc: 产品FAQ | 新品新闻稿 | 拍摄brief
    sheet: KOL排期 | 样机寄送
    web: 蒲公英平台 | 净水器 - 商品搜索 - 京东 | 巨量星图
    feishu: GTM周会 | 主视觉评审
    text: 通量800G，五年长效RO膜 | 主图第二张的字再大一点
  - name: 一季度经营分析
    called: Q1 | 一季度
    weight: 4
    days: [9, 20]
    with: 周建国 | 财务王姐 | 赵鹏
    about: 回款 | 毛利率 | 同比环比 | 区域销量 | 库存周转 | 数据透视表 | 目标达成率
    sheet: 1-3月出货 | 各大区完成情况 | 渠道费用
    slides: Q1复盘 | 经营分析会材料
    web: 销售看板 - FineBI | 金蝶云星空
    feishu: 数据口径确认
    text: 华南区完成率82%，低于去年同期
  - name: 供应商招标
    description: 印刷和礼品的年度框架
    match: [招标, 投标]
    called: 招标 | 供应商
    weight: 3
    days: [1, 12]
    with: 采购老孙 | 法务刘倩 | 印刷厂张经理
    about: 比价 | 资质审核 | 账期 | 评分标准 | 违约条款 | 保证金
    doc: 招标文件 | 年度框架协议 | 中标通知书 | 答疑回复
    sheet: 三家报价 | 评标打分表
    web: 企查查 | 采购管理平台
  - name: 公众号
    description: 每周两篇推文
    called: 公众号 | 推文
    weight: 3
    with: 何静 | 设计阿凯
    about: 世界水日 | 选题 | 封面图 | 用户故事 | 留言抽奖 | 阅读量 | 水垢科普
    web: 公众号 | 秀米 | 稿定设计 | 新榜
    doc: 你家的水真的干净吗 | 三八节推文 | 安装师傅的一天
    feishu: 内容日历
  - name: 报销和付款
    match: [报销, 发票]
    called: 报销 | 付款
    weight: 1.6
    with: 财务王姐 | 采购老孙
    about: 差旅标准 | 专票 | 预付款 | 对账单 | 行程单
    web: 每刻报销 | 全国增值税发票查验平台 | 金蝶云星空
    sheet: 2月费用台账 | 部门备用金
    feishu: 付款申请
  - name: 门店形象升级
    description: 第一批三十家
    called: 门店 | 终端
    weight: 2.5
    with: 赵鹏 | 设计阿凯 | 林涛
    about: 门头 | 展柜尺寸 | 装修补贴 | 验收照片 | 灯箱 | 施工进度
    sheet: 首批改造名单 | 补贴核算
    slides: SI手册 | 样板店效果图
    wechat: 宁波店施工群 | 终端督导群
    doc: 验收标准
  - name: 办公室搬迁
    description: 四月搬到滨江，我是部门联络人
    called: 搬迁 | 滨江
    weight: 3
    days: [14, 20]
    with: 行政小郑 | 陈思雨
    about: 工位 | 固定资产盘点 | 打包纸箱 | 门禁卡 | 班车路线 | 档案销毁
    sheet: 12楼座位表 | 市场部资产
    doc: 搬迁通知 | 地址变更函
    feishu: 各部门联络人 | 新园区指南
