"""What the merge check knows of English and Chinese. Any other word is plain content.

Lists hold base forms in simplified characters. A gap mostly costs a needless review.
"""

from lan_memory.text.lexicon import word_set


def _table(groups: str) -> dict[str, str]:
    """Read `key:form,form` groups into a map from each form, and each key, to the key."""
    pairs = (group.split(":") for group in groups.split())
    return {form: key for key, forms in pairs for form in (key, *forms.split(",")) if form}


# Words that say nothing which a merge could lose.
FILLERS = word_set("""
    the do does both too also currently please my our its their his her
    been being still itself themselves
    了 都 很 着 呢 啊 吧 呀 哦 请 目前 正在 当前 一起 个
""")
ARTICLES = word_set("a an")
COPULAS = word_set("is are am be 是 为 就是")
USER = word_set("user i 用户 我")
PRONOUNS = word_set("he she it they 他 她 它 他们 她们")
GENDERS = _table("he:him,his,他 she:her,hers,她")

# How a clause or list item is joined to the one before it.
LINKS = _table("""
    and:&,plus,和,与,及,以及,、,并,并且,且,而且,还有,同时,兼
    or:nor,或,或者,或是
    but:while,whereas,但,但是,不过,而,可是,却,也,还,又,另外,此外
    who:which,where,that
    ,:
    .:;,!,。
""") | {",": ",", ":": ",", "(": ",", ")": ",", "—": ",", "–": ",", "-": ",", "\n": "."}

PREPOSITIONS = _table("""
    in:at,on,在,于 of: to:into,到,至 for: with:跟 without: as: from:从 by:被 near: about: via:
    before: after: since: during: than:比 over: under: above: below: between: through: against:
    behind: per: 对: 给: 向: 把:
""")

# Words that change whether, or when, the rest of the clause is true.
NEGATIONS = _table("""
    not:no,neither,none,nothing,nobody,non,不,没,没有,未,无,非,别,勿,不要,nicht,kein,keine,keinen,pas
    not:nie,jamais,nunca
""")
QUALIFIERS = word_set("""
    may might maybe perhaps possibly probably likely unlikely could would should can will must
    seem apparently reportedly supposedly allegedly think believe suspect guess claim pretend
    want wish hope intend consider try need plan-to used-to no-longer once-was formerly former
    previously ex was stop quit avoid refuse fail forget deny cancel ban forbid
    sometimes occasionally rarely seldom hardly barely almost nearly only except unless until if
    when whenever whether or some few fake said says unsure doubt temporarily ? instead
    可能 也许 或许 大概 似乎 好像 据说 听说 估计 应该 可以 能 会 将 将要 要 必须 需要 想 想要 希望
    打算 计划 准备 考虑 尝试 觉得 认为 怀疑 假装 以前 曾经 曾 过去 原来 原本 本来 从前 不再 停止 戒
    放弃 避免 拒绝 忘记 取消 禁止 偶尔 有时 有时候 很少 几乎 差点 只 仅 只有 除了 除非 如果 假如
    要是 若 是否 或 有些 部分 假 暂时 忌 难以 无法 过
""")
CONDITIONS = word_set("if unless when whenever until except because so 如果 假如 要是 若 除非 除了")
# Words that shift the value beside them.
BOUNDS = word_set("""
    at-least at-most roughly more less fewer half other next last minus double < > ~ ≤ ≥
    至少 最多 至多 最少 大约 约 左右 以上 以下 以内 超过 不到 多 半 前 后 之前 之后 以后 上 下 隔 负
    农历
""")
# Words that make the thing beside them another thing.
SHIFTERS = word_set("""
    vice junior deputy assistant step toy imaginary future off free less least half
    副 准 前 前任 助理 实习 玩具 未来 继 干 附近 周边 旁边 对面 隔壁 以外 之外
""")
REGIONS = word_set("new north south east west northern southern little")
# With one of these, the order of the clauses is part of the fact.
SEQUENCE = word_set("""
    first then finally next afterwards step order priority respectively so therefore → >
    先 再 然后 接着 最后 首先 其次 步骤 顺序 流程 优先 依次 分别 所以 因此 才
""")

ADVERBS = word_set("""
    ever very always usually often regularly now already just again together mostly early late well
    remotely abroad online home outdoors alone
    从来 总是 通常 经常 一直 现在 已经 刚 最近 严重 比较 平时 主要 远程 习惯 一律 统一 尽量 完全
""")
TIMES = {
    "weekday": word_set("""
        monday tuesday wednesday thursday friday saturday sunday weekend weekday
        周一 周二 周三 周四 周五 周六 周日 周末 工作日
    """),
    "month": word_set("""
        january february march april may-month june july august september october november december
    """),
    "daypart": word_set("""
        morning afternoon evening night 早上 上午 中午 下午 傍晚 晚上 凌晨 睡前
    """),
    "period": word_set("""
        every day week month year today tomorrow yesterday spring summer autumn winter
    每 每天 每周 每月 每年 今天 明天 昨天 今年
    明年 去年 下周 上周 下个月 上个月 春天 夏天 秋天 冬天
    """),
}
UNITS = _table("""
    mg:milligram,毫克 g:gram,克 kg:kilo,kilogram,公斤,千克 km:kilometer,kilometre,公里,千米
    m:meter,metre,米 cm:centimeter,centimetre,厘米 mm:毫米 ml:milliliter,millilitre,毫升
    l:liter,litre,升 mcg: lb: oz: mile:英里 inch:英寸,寸 %:percent hour:hr,小时,个小时
    minute:min,分钟 second:sec,秒 ms: day:天 week:周,星期,个星期 month:个月 year: time:次,遍
    am: pm: 年: 月: 日:号 点: 分: 岁: 元:块,块钱 斤: 度: 杯: 片: 楼: 美元: 欧元: 日元:
""")
CLOCK_UNITS = {
    "am": "clock",
    "pm": "clock",
    "点": "clock",
    "年": "year",
    "月": "month",
    "日": "day",
}
CLASSIFIERS = "个只条本辆台位名部套把张件家门款"

PEOPLE = word_set("""
    mother father parent sister brother sibling wife husband partner spouse son daughter child kid
    baby grandmother grandfather aunt uncle cousin niece nephew friend girlfriend boyfriend boss
    manager colleague coworker neighbor roommate client customer landlord family user him them
    妈妈 爸爸 父母 姐姐 妹妹 哥哥 弟弟 妻子 丈夫 伴侣 儿子 女儿 孩子 宝宝 奶奶 爷爷 外婆 外公 阿姨
    叔叔 舅舅 姑姑 表哥 表姐 表弟 表妹 朋友 女朋友 男朋友 老板 经理 领导 同事 同学 邻居 室友 客户
    房东 家人 婆婆 岳母 岳父 导师 用户 他 她
""")
VERBS = word_set("""
    adopt allergic answer ask attend avoid bake become begin bike born bring build buy call carry
    change check choose climb code collect come commit commute cook cost create cycle dance deploy
    disable do draw drink drive earn eat enable end exercise expire explain feed find finish fix
    fly follow format get give go graduate grow have help hike hold host include join keep know
    lead learn leave like listen live lose maintain make manage marry meditate meet move name
    open owe paint pay play practice prefer prepare publish put read receive remind renew rent reply
    require review ride run save see sell send serve ship sing sleep smoke speak spend start stay
    store study support swim switch take teach tell test train travel turn use visit volunteer
    wake walk watch wear weigh win work write
    喜欢 偏好 住 工作 上班 上学 养 有 叫 吃 喝 用 学 读 写 看 听 说 讲 玩 打 弹 踢 唱 跑 跑步 游泳
    健身 爬山 骑 开 坐 去 来 买 卖 做 当 教 练 睡 睡觉 起床 出生 毕业 结婚 搬 换 改 过敏 抽烟 擅长
    负责 担任 管理 监听 部署 运行 发布 提交 存 放 服 交 参加 旅行 出差 开会 回答 回复 加 带 穿 戴
    怕 领养 收藏 欠 借 送 找 散步 通勤 支持 包含 备份 检查 开启 关闭 开始 结束 来自 位于 画 种
""")
HAVING = word_set("have adopt 有 养 领养")
# Chinese words that would be misread if taken a character at a time.
WHOLE_WORDS = word_set("""
    成都 首都 京都 目的 的士 了解 和平 温和 柔和 非洲 无锡 无糖 无线 未来 别墅 级别 性别 区别 不错
    会议 会计 例会 周会 站会 晨会 年会 机会 社会 会员 聚会 功能 性能 能力 智能 技能 重要 摘要 要点
    想法 理想 假期 暑假 寒假 请假 通过 过程 前端 后端 前台 后台 上海 上线 下载 上传 多肉 纽约 预约
    学生 学校 大学 中学 小学 数学 化学 医学 文学 科学 学院 开发 开源 费用 应用 用品 信用 教室 教授
    作为 因为 行为 对象 对比 比赛 比例 方向 到期 迟到 存在 在线 由于 关于 对于 参与 合并 及时 兼职
    还款 个人 一样 一些 三明治 四川 内存 缓存 交通 公交 加班 新加坡 加拿大 打印 小说 说明 先生 花生
    熊猫 蜗牛 奶茶 火车 热狗 种类 品种 动画 漫画 所有 有机 服务
    衣服 养老 营养 读者 写作 过期 线上 线下 后面 前面 楼上 楼下
""")

# Wordings that mean the same, rewritten before anything is compared.
SYNONYMS = _table("""
    like:enjoy have:own name:call very:really,非常,特别,十分,极其 mother:mom,mum father:dad
    grandmother:grandma grandfather:grandpa child:kid live:reside buy:purchase start:begin
    practice:practise usually:typically,normally,generally maybe:perhaps every:each
    answer:reply,response 喜欢:爱,喜爱,爱好 住:居住,家住
    用:使用,采用 学:学习 叫:名叫,名为,叫做,名字叫,名字是
    妈妈:母亲,老妈,妈 爸爸:父亲,老爸,爸 妻子:老婆,太太 丈夫:老公 女朋友:女友 男朋友:男友 有:拥有
    早上:早晨,清晨 晚上:夜里 每天:每日,天天 每周:每星期 每月:每个月 经常:常常,常 通常:一般 买:购买
    服:服用 回答:回复 可能:也许,或许 打算:计划 以前:曾经,曾,从前 大约:约 已经:已 猫:猫咪 狗:狗狗
    简短:简洁 周日:周天 工作:上班 存:存放,保存,存储
""")
_GOES_ON = r"(?=[^,.;]*\b(?:since|for (?:\w+ ){1,2}(?:year|month|week)s?)\b)"
PHRASES = (
    # Every entry is something that the user said.
    (r"^(?:the )?user (?:said|says|mentioned|stated) (?:that )?(?:they|s?he)\b(?!')", "user"),
    (r"^用户(?:说|表示|提到)自己", "用户"),
    (
        r"^(?:please )?call me\b|\b(?:wants?|likes?|prefers?) to be called\b|\bgo(?:es)? by\b",
        "go-by",
    ),
    (rf"(?:\bha(?:s|ve)|'ve) been\b{_GOES_ON}", " is"),
    (r"^(用户|我)的?家在", r"\1住在"),
    # After a habit's time, 会 is neither "can" nor "will".
    (
        r"(周末|每[天周月年晚]|[早晚]上|(?<![以之今])[前后]|平时|通常|一般|经常)都?会(?![议员计])",
        r"\1",
    ),
    (r"\bcan(?:'t|not)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'(?:m|re)\b|(?<=\bhe)'s\b|(?<=\bshe)'s\b|(?<=\bit)'s\b", " is"),
    (r"\b(?:the )?user's\b|(?:用户|我)的", " my "),
    (r"\bat all\b|\bas well\b(?! as)|\bo'clock\b|(?<=\d):00\b(?!:)|(?<=点)钟", ""),
    (r"\bas well as\b", "and"),
    (r"\b(prefers? (?!to )\w+(?: \w+)?) (?:to(?! be\b)|rather than) ", r"\1 over "),
    (r"\bha(?:s|ve) no\b(?! longer)", "not have"),
    (r"\bwould like\b", "wants"),
    (r"\bno longer\b|\b(?:not )?any ?more\b", "no-longer"),
    (r"(?<!is )(?<!are )\bused to\b", "used-to"),
    (r"\b(?:plan(?:s|ned|ning)?|going) to\b", "plan-to"),
    (r"\bat (least|most)\b", r"at-\1"),
    (r"\bup to\b", "at-most"),
    (r"\b(?:about|around|approximately) (?=[\d$€£¥])", "roughly "),
    (r"\b(?:very much|a lot)\b(?! of)", "very"),
    (r"\blov(e[sd]?)\b", r"very lik\1"),
    (r"\bdislik(e[sd]?)\b", r"not lik\1"),
    (r"\b(?:hat)(e[sd]?)\b", r"very not lik\1"),
    (r"\bfor now\b", "temporarily"),
    (r"\bnoon\b", "12 pm"),
    (r"\bmidnight\b", "12 am"),
    (r"\bnever\b", "ever not"),
    (r"(?:从来|从|绝对|绝|永远)(?=[不没])|一点儿?[也都](?=不)", "从来"),
    (r"不是很", "不太"),
    (r"讨厌", "非常不喜欢"),
    (r"\b(?:has|have) an? allergy to\b", "is allergic to"),
    (r"\b(?:has|have) an? (\w+) allergy\b", r"is allergic to \1"),
    (r"\b(work(?:s|ed|ing)?) for (?=(?-i:[A-Z]))", r"\1 at "),
    (r"\b(?:lives?|located|stored|kept) (?:in|at) (?=\S*\w[/\\.]\w)", "is "),
    (r"\b(?:is|are) located\b", "is"),
    (r"\b(?:daily|everyday)\b", "every day"),
    (r"\b(week|month|year)ly\b", r"every \1"),
    (r"\b(?:a|per) (day|week|month|year)\b(?! ago)", r"every \1"),
    (r"\bonce(?= every)", "1 time"),
    (r"\bonce\b", "once-was"),
    (r"\btwice\b", "2 times"),
    (r"(?<=\d) ?([ap])\.m\.?", r"\1m"),
    (r"\b(?<!^)(?-i:May)\b|\bmay(?= \d)", "may-month"),
    (r"\b(\d+)-(year|month|day|hour|minute|inch)(?:-(old))?\b", r"\1 \2 \3"),
    (r"\bex-", "ex "),
    (r"\bnon-", "non "),
    (r"(?<=[a-z])-free\b", " free"),
    (r"(?:星期|礼拜)(?=[一二三四五六日天])", "周"),
    (r"每个?(?=周[一二三四五六日天末](?![次遍天个]))", "每 "),
    (r"周(?=[一二三四五六][次遍天个])", "周 "),
    (r"位于", "在"),
    (r"每晚", "每天晚上"),
    (r"[和与同](?=[^,。;、和]{1,8}一起)", "跟"),
    (r"既", ""),
)

# Facts with room for one value: two entries that fill it differently disagree.
SINGLE_VALUED = word_set("""
    live work born name marry favorite birthday age old weigh cost earn drive due deadline default
    start end expire wake graduate address port version timezone size salary rent
    住 工作 出生 叫 结婚 最 生 岁 默 起床 毕业 来自 位于 姓 址 截 开始 结束 担任
""")
# States that hold of many things at once, although they are said with "is".
MANY_VALUED = word_set("allergic afraid interest fond good fluent responsible familiar")
CHANGES = word_set("""
    move switch change now no-longer instead quit stop leave replace become sell anymore
    搬 改 换 现在 不再 戒 停止 离 辞 卖
""")
COLOURS = word_set("""
    red orange yellow green blue purple pink brown black white gray
    红 橙 橘 黄 绿 蓝 紫 粉 棕 黑 白 灰
""")
OPPOSITES = tuple(
    word_set(group)
    for group in """
    short brief concise long detailed verbose
    简 简短 短 长 详
    dark light
    深 浅
    big large small
    大 小
    hot cold iced
    热 冷 冰
    early late
    早 晚
    left right
    左 右
    前 后
    tab space
    formal casual informal
    single marry divorce
    enable disable
    开启 关闭
    accept reject
    win lose
    """.strip().splitlines()
)
