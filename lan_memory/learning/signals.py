"""Words that show whether a statement is the user's own, meant, and lasting.

They are matched against `speech.plain` text, except where a comment says otherwise. Chinese has no
spaces, so look-arounds keep one from being read into other words, as 要是 into 主要是.
"""

# From here to the end of the message, the words are someone else's, or made up.
BORROWED = (
    r"\b(?:translate|proofread|rephrase|reword|paraphrase|pretend|role-?play|imagine|suppose"
    r"|hypothetical(?:ly)?|let'?s (?:say|play)|act as|in character|grammar|lyrics|homework"
    r"|forward(?:ing|ed)|below|as follows|wrote|verbatim|sample (?:text|input|data))\b"
    r"|\b(?:write|draft) (?:\w+ ){1,4}(?:story|poem|bio|letter|essay|dialogue|post|song)\b"
    r"|^(?:say|assume|assuming|dear|summari[sz]e|classify|correct|label|parse|rewrite) "
    r"|^(?:(?:please|can you|could you) )?(?:make|turn|edit|polish|shorten|improve|check) this\b"
    r"|\b(?:this|these|the|an?|each|his|her|their|following) (?:\w+ ){0,2}(?:sentences?|paragraph"
    r"|passage|letter|bio|transcript|essay|quote|tweet|intro|introduction|ad|riddle|puzzle)\b"
    r"|\bhere(?:'s| is| are) (?!some (?:context|background))"
    r"|\b(?:you are|you will be|you play|be) (?:an?|my|the) \w+\W*$"
    r"|翻译[成一下这:]|[译翻]成|润色|改[写得]|造句|扮演|假装|假设|假如|想象|(?<![建开])设想|(?<![后前平])台词|歌词|转发"
    r"|[例病]句|句子|(?<![工操协合制])作[业文]|写一?[篇段首封]|下面|下列|(?<![\d岁度元块米可])以下"
    r"|如下|(?<!还)原[文话]|这[句段篇封]|写道"
    r"|缩[短写]|精简一|扩写|校对"
    r"|你(?:现在)?是一?[个名位我]|你来?[当演]"
)
# Most colons introduce someone else's text. These few introduce the user's own.
OWN_HEADING = (
    r"\b(?:background|context|about me|fyi|btw|ps|note|reminder|remember|forget|mind|reference"
    r"|record|update|correction|rule|preference|thing|know|now on|forward|future)(?: this)?$"
    r"|(?:背景|记住|记一下|提醒|注意|备注|补充|更正|规矩|约定|情况|说一下|介绍一下)$"
)
# The user is plainly still the speaker.
OWN_VOICE = (
    r"(?:i|we|it|that|no|yes|yeah|nope|sorry|ugh|hm+)\b"
    r"|我(?![家爸妈哥姐弟妹儿女老朋同的])|这个?不|不[行对是用]|是的|抱歉|唉"
)
ASIDE = (
    r"(?:by the way|btw|fyi|also|oh,? and|just so you know|for the record|(?:please )?remember"
    r"|from now on|going forward)\b|顺便|对了|另外|还有|请?记[住一]|以后|今后|从现在"
)
# From here to the end of the sentence, nothing is asserted by the user.
UNASSERTED = (
    r"\b(?:if|unless|wish|whether|maybe|perhaps|said|says|told|tells|claims?|thinks?|thought"
    r"|assumes?|asked|dreamt|dreamed|according to|(?:for|as an) example|for instance|e\.g"
    r"|used to|not true"
    r"|in (?:my|the) (?:dream|story|novel|game))\b|^(?:when|once|as a (?:kid|child))\b"
    r"|如果|(?<![主只需重])要是|的话(?![题剧费筒术])|就当|等我|假使|(?<![\d一两二三四五六七八九十])万一"
    r"|倘若|也许|(?<!尽)可能|或许|比如|例如|(?<![可所])以为|据说|听说|梦[见到里]|(?<![可所])以前(?!端)"
    r"|曾经|小时候|(?:小说|故事|游戏)[里中]|(?<![一再话实会先小解])说(?![一下明话中英唱])"
    r"|告诉我|问我|希望|举个?例|打个?比方|[来回冒]了?一句"
)
RETRACTED = r"just kidding|\bjk\b|/s$|i am joking|yeah,? right|开玩笑|才怪|骗你的|逗你|狗头"
# About the moment, or about something that only this chat can point to.
PASSING = (
    r"\b(?:today|tonight|tomorrow|yesterday|right now|for now|at the moment|so far|here|would|might"
    r"|in (?:an hour|a (?:minute|bit|sec)|\w+ minutes)|earlier|former|latter|other|next|seem"
    r"|errors?(?! handling| messages)|crash\w*|fail\w*|broken|too (?:much|many)|wrong|to (?:it"
    r"|them)"
    r"|(?:this|that|these|those)(?! (?:project|repo|repository|codebase|team|company|year|days)))\b"
    r"|今天|今晚|(?<![罗宝斑])马上|(?<![周期统])一会|[过完]了$|明天|昨天|刚才|暂时|这会|报错|挂了|失败|就好了|太多"
    r"|(?<![加刹])[这那](?!个?(?:项目|仓库))"
)
# A clause that limits the fact before it.
QUALIFIES = (
    r"(?:but|not|especially|except|unless|only|mostly|never)\b|但|不过|尤其|特别是|除[了非]|只"
)
# A clause that turns from the fact to the business of the moment.
MOVES_ON = (
    r"(?:so|because|since|please|just|any|let|help|give|show|tell|find|make|write|suggest|recommend"
    r"|keep|fix|explain|plan|add|check|thanks|by the way|btw|(?:(?:and|but) )?(?:i|we|it|you))\b"
    r"|所以|请|帮|给|麻烦|你|我(?![家爸妈哥姐弟妹儿女老朋同的])|想|推荐|能|谢|记[得住]|注意|最近"
    r"|现在|继续|别|不要|然后"
)
# A last clause that takes the sentence back: "right?", "she said".
DISOWNS = (
    r"(?:right|correct|remember|no|\w+ not (?:i|we|it)|(?:\w+ ){1,3}(?:said|says|wrote)"
    r"|[对是][吧吗]|对不对|.{1,6}说[的道]?)$"
)
PROJECT = (
    r"\b(?:project|repo|repository|codebase|branch|deploy\w*|staging|production)\b"
    r"|项目|仓库|分支|部署|[产试]环境"
)

# The rest are matched against the text as it was typed, in any case.
COLON = r":(?!//|\d|\\)|："
LEAD_IN = (
    r"(?:(?:by the way|btw|fyi|also|and|but|so|oh|well|actually|anyway|just so you know|please"
    r"|for (?:context|the record|reference)|personally|honestly|since|because|as(?= I)|note that"
    r"|keep in mind(?: that)?)\b|[顺順]便[说說提]一[下句]|[对對]了|另外|[还還]有"
    r"|其[实實]|而且|不[过過]|但是|因[为為]|[请請]|麻[烦煩]|[\s,，:：*_])*"
)
ASKED_TO_KEEP = (
    r"(?:remember|don['’]?t forget)(?: that\b|(?: this)?:| (?=(?:I|my|we|our)\b))"
    r"|(?:帮我|幫我)?[记記](?:住|一下|好)(?![了没吗])"
)
CLAUSE_BREAK = (
    r"(?i)(?<!now on)(?<!forward)(?<!future)(?<![以今往][后後])(?<!在[开開]始)(?<!在起)"
    r"(?:,(?!\d)|，)|：|: | [-–] |—+"
    r"|(?<!partner)(?<!wife)(?<!husband) (?=(?:so|because|since I|(?:and|but) (?:I|my|we))\b)"
)
