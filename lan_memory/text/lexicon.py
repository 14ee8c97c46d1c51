"""Word lists behind `tokens`. A change here needs a new `TOKENS_VERSION`."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# "May" and "Will" are absent on purpose: they are also a month and a name.
STOP_WORDS = word_set("""
    a about above after again against all also am an and any are as at be because been before
    being below between both but by can cannot could did do does doing done down during each few
    for from further had has have having he her here hers herself him himself his how i if in into
    is it its itself just me might more most must my myself no nor not of off on once only or
    other our ours ourselves out over own same shall she should so some such than that the their
    theirs them themselves then there these they this those through to too under until up us very
    was we were what when where which while who whom whose why with would you your yours yourself
    yourselves
    а без бы был была были было быть в вам вас во вот все вы где да для до его ее если есть же за
    и из или им их к как какая какие какое какой когда кто ли меня мне мое моего моей мои мой моя
    мы на нам нас не него нее нет ни но ну о об он она они оно от по почему при с со так там тебе
    тебя то ты у уже чем что это этот я
""")

# Dropped as single characters; they still count inside pairs, as in 目的 or 地图.
FUNCTION_CHARACTERS = frozenset(
    "的了是在我你您他她它们这那有和与就都也还又很太吗呢吧啊呀哦嗯啦嘛么什怎哪个一不没得地着把被给对"
    "은는이가을를의에도요다"
)

# Forms that a stemmer cannot connect. Those that are also common nouns (bit, rose) are left out.
_IRREGULAR = """
    become:became begin:began,begun bite:bitten blow:blew,blown break:broke,broken bring:brought
    build:built burn:burnt buy:bought catch:caught choose:chose,chosen come:came deal:dealt
    dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven eat:ate,eaten
    fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown
    forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen get:got,gotten
    give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent lose:lost
    make:made mean:meant meet:met overcome:overcame pay:paid ride:rode,ridden run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shoot:shot show:shown
    sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen strike:struck swim:swam,swum take:took,taken teach:taught tell:told
    think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
    write:wrote,written
    child:children foot:feet knife:knives man:men mouse:mice person:people shelf:shelves
    tooth:teeth wife:wives woman:women
    allergy:allergic color:colour,colours favorite:favourite,favourites,fave
    neighbor:neighbour,neighbours center:centre theater:theatre gray:grey
"""
BASE_FORMS = {
    form: base
    for base, forms in (group.split(":") for group in _IRREGULAR.split())
    for form in forms.split(",")
}
