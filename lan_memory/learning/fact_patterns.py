"""How lasting facts begin, in English and Chinese.

Each pattern is matched at the start of a clause that `speech.plain` has folded: lower case,
simplified characters, ASCII punctuation and no contractions.
"""


def _any(words: str) -> str:
    """Alternatives split by spaces. An underscore stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


_WORDS = r"(?:[\w'+#.-]+ ){0,3}?"
_I = r"i (?:(?:really|actually|also|still|now|currently|just|recently|absolutely|much|strongly) )*"
_I_AM = r"i am (?:(?:also|still|now|currently|actually|severely|very|mildly|originally|not) )*"
_COUNT = _any(r"an? one two three four five six no \d+")
_KIN = _any(r"""
    wife husband partner spouse girlfriend boyfriend fiancee? sons? daughters? kids? child(?:ren)?
    twins bab(?:y|ies) toddler mom mum mother dad father parents sisters? brothers? siblings?
    grand(?:ma|pa|mother|father|son|daughter|kids|children) nieces? nephews? best_friend roommate
    boss manager cats? dogs? pupp(?:y|ies) kittens? rabbits? parrots? hamsters? turtles? horses?
    \w*hound terrier labrador retriever beagle corgi poodle
""")
_ROLE = _any(r"""
    developer dev engineer programmer designer manager architect analyst teacher professor lecturer
    student undergrad researcher nurse doctor surgeon lawyer accountant consultant writer editor
    translator freelancer founder ceo cto pm lead sysadmin admin dba sre chef cook baker farmer
    driver pilot mechanic plumber carpenter photographer paramedic midwife vet firefighter officer
    recruiter coach tutor postdoc intern parent mom mum dad mother father vegetarian vegan
    night_owl morning_person introvert extrovert native_speaker \w{3,}ist \w+[ct]ian librarian
""")
_ATTRIBUTE = _any(r"""
    name nickname surname birthday pronouns time_?zone e-?mail(?:_address)? phone_number blood_type
    home_address (?:native|first|main|primary)_language mother_tongue hometown major job_title
    \w+_size (?:wedding_)?anniversary (?:github|gitlab)(?:_handle|_username)? hobby hobbies
    working_hours (?:main|usual|default|preferred|daily|go-to)_\w+ editor shell
""")
_CONDITION = _any(r"""
    allerg(?:y|ies) intolerance asthma diabetes adhd dyslexia epilepsy arthritis disease migraines
    high_blood_pressure insomnia phobia fear_of degree phd
""")
_STATE = _any(r"""
    allergic_to vegetarian vegan pescatarian \w+[_-]intolerant gluten[_-]free diabetic co?eliac
    dyslexic autistic deaf (?:red-green_)?colou?r[_-]?blind (?:left|right)[_-]handed married
    divorced single retired self-employed pregnant muslim jewish buddhist based_in fluent_in
    from(?!_(?:the|an?|your)_(?!us|uk|\w+lands)) hard_of_hearing \d\d(?:_years_old|_and|$)
    (?:afraid|scared|terrified)_of_\w+s$
""")
_LANGUAGE = _any(r"""
    \w{2,}(?:[^l]ish|lish|ese|ian) french german dutch greek arabic hindi urdu korean mandarin thai
    czech hebrew tamil bengali swahili \w+_languages
""")
_EVERY = r"(?:every (?:other )?(?:\w*day|morning|evening|night|week|weekend|month|year)|on \w+days)"
# What follows "I like" when the user is only reacting to the conversation.
_REACTION = _any("""
    it this that these those them the your? yours how what where when both either neither option
    version number plan him her its their my
    being_able to_(?:know|see|ask|have|think|say|admit|bother|tell|break|interrupt)
    [b-d1-9](?![+#])
""")
_NOT_A_HABIT = _any(r"""
    \w+[^e]ed said knew thought saw had got gets?(?!_up) meant told did was would could forget seem
    end mix mess see have_(?:trouble|to) know understand wonder worry
""")
_COMMAND = _any("""
    use run write answer reply respond ask check include add show explain cite keep put call
    give(?!_up) commit (?:force-)?push merge rebase deploy delete edit touch modify change format
    prefer suggest mention send tell speak address test confirm start end wrap name log store
    install recommend apologi[sz]e
""")
_SYSTEM = _any("""
    project repo repository monorepo codebase team company stack backend frontend api apis app
    service services database db server servers cluster ci pipeline staging production prod site
    docs branch standup stand-up sprints? releases? deploys? deployments? office tests logs backups
""")
_BUILT = _any(r"""
    uses? runs?_(?:on|in|at|every) lives?_(?:in|on|at|under) listens?_on targets follows
    deploys?_(?:to|with|via|from) go(?:es)?_(?:out|through) happens?_(?:on|every|at)
    (?:is|are)_(?:written|built|hosted|deployed|stored|kept|managed|licensed|called|named)
""")

_EN_PROFILE = (
    rf"(?:my|our) (?:full |first |last |real |work |personal )?{_ATTRIBUTE} (?:is|are) (?!not"
    r"|\w+ing\b)",
    r"(?:(?:you can|just|people|friends|everyone) )?calls? me "
    r"(?!back|later|crazy|maybe|when|if|at|on|in|an?\b|old|lazy|paranoid|\w+ed\b)\w+(?: \w+)?$",
    rf"{_I}(?:go by|grew up|was born|was raised|graduated|majored|come from|was diagnosed) ",
    rf"(?:{_I}|we |my {_KIN} and i )"
    r"(?:(?:have )?(?:moved|relocated) to|live (?:just )?(?:in|near|with"
    r"|alone|on|outside))\b"
    r"(?! (?:hope|fear|the (?!us|uk|city|country|suburbs|\w+lands)|step|another|\w+ \d))",
    rf"{_I}(?:work (?:at|for|as|in|from|remotely|nights?|part|full)|study|teach)\b",
    rf"{_I_AM}(?:studying (?!the\b){_WORDS}at|majoring in) ",
    rf"(?:i have )?been an? {_WORDS}{_ROLE} (?:for|since) ",
    rf"{_I}speak {_WORDS}{_LANGUAGE}\b|{_LANGUAGE} is my (?:first|native|mother)",
    r"my (?:laptop|phone|car|computer|desktop|machine) (?:runs (?!out|hot|slow)|is an? \w+ ?\d)",
    r"my (?:boss|manager|doctor|dentist|wife|husband|partner) is (?:dr|mrs?|ms)\b",
    r"(?:i have )?been (?:vegan|vegetarian|married|sober) (?:for|since)|i turned \d\d\b",
    rf"{_I}(?:drive an?|(?:do not )?own an?|wear (?:a )?size|play(?! around| with| it)) ",
    r"i have (?:lived|worked|been (?:living|working (?:at|as|for|in)|an?|vegan|vegetarian|married))"
    r" .*\b(?:years?|since)\b",
    rf"{_I_AM}(?:{_STATE}|an? {_WORDS}{_ROLE}(?=$| (?:at|in|for|on|of|with|by|and|who|from)\b))",
    rf"(?:{_I}|we )(?:have(?: got)?|adopted) {_COUNT} {_WORDS}{_KIN}"
    r"(?=$| (?:named|called|and|who|aged|under|in|at|last)\b)",
    rf"{_I}(?:have|suffer from) {_WORDS}{_CONDITION}\b",
    rf"(?:my|our) {_WORDS}{_KIN}(?:'s {_ATTRIBUTE} is|(?: \w+)? (?:lives?|works? (?:at|as|in|for)"
    rf"|was born|loves?|hates?|has {_WORDS}{_CONDITION}"
    rf"|(?:is|are) (?:named|called|{_STATE}|\d\d?$|an? {_WORDS}{_ROLE})))\b",
)
_EN_PREFERENCE = (
    # "I just love waiting" is sarcasm more often than not.
    rf"(?!i just ){_I}(?:like|love|prefer|enjoy|adore|hate|dislike|cannot stand|do not (?:really )?"
    rf"(?:like|enjoy)|am (?:not )?an? (?:big |huge )?fan of) (?!{_REACTION}\b)",
    rf"{_I}(?:do not|cannot) (?:eat|drink|smoke|drive)\b",
    rf"{_I}(?:always|usually|normally|generally|typically|mostly|mainly|never) "
    rf"(?!{_NOT_A_HABIT}\b)",
    rf"{_I}(?:only )?use (?!{_REACTION}\b)",
    rf"{_I}(?!am\b|have\b|{_NOT_A_HABIT}\b)\w+ .*\b{_EVERY}\b",
    rf"my favou?rite (?!part|one){_WORDS}(?:is|are) ",
)
_EN_INSTRUCTION = (
    r"(?:from now on|going forward|in (?:the )?future(?=,? (?:please|always|never|do not|use)))\b",
    rf"(?:always|never|do not ever) {_COMMAND} ",
    r".* from now on$",
)
_EN_PROJECT = (
    rf"(?:we|my team) (?:(?:only|also|now|all|do not) )?(?:use|deploy|host|release|ship|follow"
    rf"|store|support|target|always|never|usually) (?!(?:it|them|you|{_NOT_A_HABIT})\b)",
    r"we (?:have )?(?:decided (?:to|on)|agreed (?:to|on)|settled on|standardi[sz]ed on"
    r"|(?:switched|migrated) (?:to|from)) ",
    rf"(?:(?:our|this|the) {_WORDS})?{_SYSTEM} {_BUILT} ",
    rf"our {_WORDS}{_SYSTEM} (?:is|are) (?:on|at|in|every|{_WORDS}\d)",
)

_ZH_KIN = _any("""
    老婆 老公 妻子 丈夫 太太 先生 爱人 媳妇 对象 女朋友 男朋友 女友 男友 儿子 女儿 孩子 小孩 娃
    妈妈? 爸爸? 母亲 父亲 父母 爸妈 哥哥? 姐姐? 弟弟? 妹妹? 爷爷 奶奶 外公 外婆 室友 老板 导师
    猫咪? 狗狗? 兔子 仓鼠 鹦鹉 乌龟 柯基 金毛 柴犬
""")
_ZH_ROLE = _any("""
    师 员 医生 护士 学生 研究生 博士生? 硕士 教授 经理 总监 主管 会计 编辑 记者 翻译 司机 警察
    顾问 开发 前端 后端 运维 测试 运营 销售 职业者 素食者 主义者 左撇子 色盲 色弱 穆斯林 回族
    型血 座
""")
_ZH_ATTRIBUTE = _any("""
    名字 英文名 昵称 小名 生日 时区 邮箱 手机号码? 血型 母语 老家 家乡 专业 职业 爱好 鞋码 身高
    结婚纪念日 主力.{1,4}? 常用.{1,5}?
""")
_WO = "(?:我|本人)(?:个人|其实|现在|目前|一直|也|还是?|比较|特别|非常|真的|很|挺|超级?|最|更|就)*"
_ZH_REACTION = (
    "(?:你|您|它|他|她|第.|上面|前面|后面|[新旧]的|原来|方案|[了死]|的?就?是你| ?[ab1-9]$)"
)
_ZH_SYSTEM = _any("""
    项目 仓库 团队 公司 组 后端 前端 数据库 服务器? 环境 接口 代码库? 分支 站会 周会 例会 文档
    日志 _?ci_?
""")

_ZH_PROFILE = (
    r"我(?:叫|姓)(?!了|你|他|她|它|不|个|的|外卖|车)(?:\w{1,3}|[a-z ]{2,20})$",
    r"(?:你|大家都?)?(?:可以|就)?(?:叫|喊|称呼)我(?!起|去|来|一|做|干|们)\w{1,8}$",
    rf"我的?{_ZH_ATTRIBUTE}(?:是|叫|在|:| ?\d)",
    rf"{_WO}家?(?:住(?!在?(?:院|手|的|了|酒店))|定居|来自(?![己动行])|出生[在于]|毕业于|就职于|从小在)",
    r"我们?(?:.{1,3}[年月])?(?:已经|刚刚?)?(?:从.{2,6})?搬(?:家?到|去|来)(?!.*(?:室|厅|房间"
    r"|楼[上下]|工位))",
    rf"{_WO}在.{{1,16}}(?:工作|上班|上学|读书|读研|读博|任教|长大|定居|生活"
    rf"|[做当].{{0,6}}{_ZH_ROLE}|(?:公司|医院|学校|银行|工厂)[做当])",
    rf"{_WO}是(?!不是|说|想|在|要|觉得|因为|[你他她坏好新]|.?个?[你他她坏好新])"
    rf"(?:.{{0,14}}{_ZH_ROLE}|.{{2,4}}(?<![的种类])人|[做搞学].{{1,10}}的)$",
    r"我(?:今年)?\d\d ?岁|我今年(?:\d\d|[二三四五六七八]十.?)岁?了?$|我[二三四五六七八]十.?岁",
    rf"{_WO}(?:对.{{1,14}}过敏|.{{1,5}}(?<![我敏])过敏$|乳糖不耐|吃素|(?:有点)?(?:恐高|色[盲弱])"
    r"|已婚|结婚了|单身|退休)",
    rf"{_WO}(?:会[说讲].{{1,6}}[语话文]|[学开]的是|(?:今年)?(?:[大高初][一二三四]"
    r"|[研博][一二三])$)",
    r"我的(?:手机|电脑|笔记本|车)是(?=.*[a-z\d])",
    rf"我{_ZH_KIN}?患?有.{{0,4}}(?:糖尿病|哮喘|高血压|鼻炎|痛风|胃病|偏头痛|症)",
    rf"我们?家?里?(?:有|养了|养着|养)[一两二三四五\d]?[个只条对].{{0,6}}{_ZH_KIN}",
    rf"我们?家?的?{_ZH_KIN}(?:的?{_ZH_ATTRIBUTE}[是叫]|名?叫(?![我了得个])|住在|对.{{1,10}}过敏"
    rf"|(?:今年)?.{{1,3}}岁|是.{{0,8}}{_ZH_ROLE}$|在.{{1,12}}(?:工作|上班|上学|读)|[很最不]?喜欢"
    r"|[上读](?:小学|初中|高中|大学|幼儿园|.年级))",
)
_ZH_PREFERENCE = (
    rf"{_WO}(?:平时)?(?:不太?|不怎么)?(?:喜欢|讨厌|烦(?![死了恼])|偏好|偏爱|爱[吃喝看听玩]"
    rf"|习惯)(?!{_ZH_REACTION}).",
    rf"{_WO}(?:从来?)?不能?(?:吃|喝|抽烟|开车)(?![了啦饭]|.*了$)",
    r"我(?:平时|一般(?!般)|通常|一向|向来|从来?不|每个?(?:天|晚|周|星期|月|年))(?!都?(?:不知道"
    r"|觉得|在想|会遇))",
    r"我(?:一直|主要|日常|只)都?(?:使?用|写)(?![不了错])",
    r"我用的(?:是|.{2,4}是)",
)
_ZH_INSTRUCTION = (
    r"(?:以后|今后|往后|从现在(?:开始|起)|从今以后|从今往后),?(?!再|有|可能|会|我)"
    r".*(?:都|请|别|不要|不用|不许|一律|统一|记得|默认|先|只|用|叫我)",
    r"(?:永远|千万|任何时候都?|一律)(?:不要|别|不许|用)",
)
_ZH_PROJECT = (
    rf"(?:我们|咱们|这个|本)的?(?:.{{0,6}}?{_ZH_SYSTEM}){{1,3}}的?里?"
    r"(?:全|都|一直|统一|只|不|主要|是|目前|现在)*(?:使?用(?![不户了])|采用|基于|部署在|跑在|托管在|放在|叫|每"
    r"|定在)",
    r"(?:我们|咱们)(?:都|一直|统一|只|从不|一般|每\w{1,4}?){1,3}(?:使?用|发版|发布|部署|上线|开)",
    r"(?:我们|咱们)(?:已经|最终|最后)?(?:决定|约定|规定|用的是)",
    rf"(?:生产|测试|线上|预发)?{_ZH_SYSTEM}+的?(?:部署在|跑在|用的是|(?:端口|地址|域名)是)",
)

FACT_PATTERNS = {
    "project": _EN_PROJECT + _ZH_PROJECT,
    "instruction": _EN_INSTRUCTION + _ZH_INSTRUCTION,
    "profile": _EN_PROFILE + _ZH_PROFILE,
    "preference": _EN_PREFERENCE + _ZH_PREFERENCE,
}
