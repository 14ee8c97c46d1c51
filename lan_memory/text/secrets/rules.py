"""The shapes in which secrets are written.

Every repeat in a pattern is bounded or consumes what it scans, which keeps the time linear.
Patterns are compiled on first use, and most are tried only where one of their cues stands.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from lan_memory.text.secrets import values
from lan_memory.text.secrets.values import Match
from lan_memory.text.secrets.vendors import VENDOR_KEYS

_LONGEST_REREAD = 120


class Place(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Rule:
    """The last group that `pattern` matched is the secret, if `confirm` agrees.

    A match starts at one of the lower-case `cues`, or anywhere if there are none.
    """

    kind: str
    cues: tuple[str, ...]
    pattern: str
    confirm: Callable[[Match], bool] = bool

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        # ASCII classes, so that a key is found where Chinese text touches it.
        return re.compile(self.pattern, re.ASCII)

    def places(self, text: str, lowered: str) -> Iterator[Place]:
        if self.cues:
            matches = (match for cue in self.cues for match in self._at_cue(cue, text, lowered))
        else:
            matches = (match for match in self._compiled.finditer(text) if self.confirm(match))
        return (Place(*match.span(match.lastindex or 0), self.kind) for match in matches)

    def _at_cue(self, cue: str, text: str, lowered: str) -> Iterator[Match]:
        start = lowered.find(cue)
        while start >= 0:
            resume = start + 1
            if match := self._compiled.match(text, start):
                if confirmed := self.confirm(match):
                    yield match
                # A harmless value may have a secret inside it: `key=a,key=…`.
                if confirmed or match.end() - start > _LONGEST_REREAD:
                    resume = match.end()
            start = lowered.find(cue, resume)


_PASSWORD_WORDS = ("密码", "密碼", "口令", "授权码", "授權碼", "暗号", "暗號", "提取码", "提取碼",
    "解锁码", "解鎖碼", "安全码", "安全碼", "恢复码", "恢復碼",
    "访问码", "訪問碼", "通行码", "通行碼")  # fmt: skip
_PASSWORD_CUES = ("pass", "pw", "pin", "psk", *_PASSWORD_WORDS)
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)(?:[_-]?(?:\d|confirm(?:ation)?|prod|dev))?"
    r"|(?:(?<![a-z])|(?-i:(?<=[a-z])(?=P)))"
    r"(?:pwd|pw|psk|(?-i:(?<!_)PIN)(?: code| number| ?[码碼])?)"
    r"|pin(?: code| ?[码碼])"
    r"|(?:(?<=[_.<])|(?<=ssh)|(?<=db)|(?<=require)"
    r"|(?-i:(?<=[a-z])(?=P)))pass"
    rf"|{'|'.join(_PASSWORD_WORDS)})"
)
_KEY_WORDS = ("密钥", "密鑰", "秘钥", "秘鑰", "私钥", "私鑰", "金钥", "金鑰", "密匙", "令牌",
    "权杖", "權杖", "凭证", "憑證", "激活码", "啟用碼")  # fmt: skip
_KEY_CUES = ("key", "token", "secret", "credential", "auth", "sig", "sess", "_pat", "appid", "ak=",
    *_KEY_WORDS)  # fmt: skip
_KEY = (
    r"(?:(?:key(?:[_-]base|-data)?|token|secret|credentials?)(?:_?\d|_prod|_dev)?"
    r"|auth(?:orization)?|(?<=[?&])(?:sig(?:nature)?|appid|ak)|(?<=amz-)signature"
    r"|sess(?:ion)?id|session(?==)|(?-i:_PAT)"
    rf"|{'|'.join(_KEY_WORDS)})"
)
_ID_CUES = (
    "身份",
    "身分",
    "护照",
    "護照",
    "ssn",
    "passport",
    "social sec",
    "national i",
    "id card",
)
_ID = (
    r"(?:身[份分][证證](?:字?[号號][码碼]?)?|[护護]照(?:[号號][码碼]?)?|\bssn|\b(?:passport"
    r"|social security|national (?:id|insurance)|id card)(?: number| no\.?)?)"
)

# What stands between a name and its value: "for the router is", "改成了", ": str = ".
_JOINER = (
    r"""\\?["'*`]{0,3}\]?(?:(?: (?:for|to|of|on|at)(?: [\w.@'-]{1,40}){1,4}?)?"""
    r"(?: (?:is|was)(?: now| still| set to| changed to)?(?::|(?=\s))|'s "
    r"|(?:: ?[\w&\[\]]{1,20}(?: \| None)?| string) =(?= b?[\"'])"
    r"|[ \t]{0,40}+(?:=>|[:?]=|===?(?= ?[\"'])|=(?!=)|[:：＝]))"
    r"| to |(?:（[^\n）]{1,12}）)? ?"
    r"(?:我|已[经經]?|[现現]在|目前|[还還就都也]|[应應][该該]|好像|默[认認]){0,2}"
    r"(?:[是为為係]|如下|用的?是?|(?:[修更]?改|[换換]|[设設][置定]?|重[置设設]|更新)[成为為]了?)"
    r"(?:[这這][个個])?[:：，]?"
    r"|（[^\n）]{1,12}）[:：])(?:\*\*(?=\s))?"
)
_STATED = rf"{_JOINER}[ \t\u3000]{{0,40}}+"
_ABOVE = (
    rf"{_JOINER}(?<!=)[ \t]{{0,8}}(?:[|>]-?)?(?:\r?\n){{1,2}}(?:```\w{{0,10}}\r?\n)?[ \t]{{0,40}}+"
)
_QUOTED = (
    r"""(?:(?-i:[bfruN])(?=["']))?(?:"((?:[^\n"\\]|\\.){1,400}+)"|"""
    r"""\\"([^\n"\\]{1,400}+)\\"|'([^\n']{1,400}+)'"""
    r"""|`([^\n`]{1,400}+)`|[“‘「『【]([^\n”’」』】]{1,200}+)[”’」』】])(?!\w)"""
)
# A bare value ends at the next field of a URL or connection string, or with the text around it.
_BARE = (
    r"""(?P<bare>[!#-&(-_a-~](?:(?![;&,][A-Za-z][\w .-]{0,30}=|</|\)?\]\("""
    r"""|["'][,;:)}\]>/]|\\[nr"])[!-~])*"""
    r"""(?<![.,;:)}\]'"`]))"""
)
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
# `<password>X</password>`, `name="password" value="X"`, `("password", "X")`, and a `name:` above
# a `value:`.
_ELEMENT = (
    r"""(?:["']?(?: [\w:-]{1,20}="[^"\n]{0,60}"){0,3}>\s{0,40}+(?:<!\[CDATA\[)?"""
    r"([^<>\s\]]{1,400}+)(?:\]\]>)?\s{0,40}+</"
    r"""|(?:</key>\s{0,40}<string>|["']?,?\s{1,40}+["']?value["']?[:=] ?)"""
    rf"{_VALUE})"
)
_SET_BY_CALL = rf"""(?:(?<=set_password)|(?<=setpassword))\({_QUOTED}|["'], ?{_QUOTED}(?=\))"""

_MYSQL = r"(?:mysql|mariadb)[\w-]{0,12}"
# A short flag means a password only to some commands: `-p` is also a port, or "parents".
_PASSWORD_FLAGS = {
    rf"{_MYSQL}|7z[ar]?|(?:un)?rar": r"-p",
    r"sshpass(?= +(?:-v +)?$)": r"-p *",
    r"(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf) login|mongo\w{0,8}|cqlsh"
    r"|twine|influx|cypher-shell|useradd|usermod": r"-p[ =]*",
    r"sqlcmd|bcp|osql|isql|ipmitool|zip|unzip|mosquitto_[ps]ub": r"-P *",
    r"redis-(?:cli|benchmark)|valkey-cli": r"-a +",
    r"ldap[a-z]{3,6}|security add-[a-z]{7,8}-password": r"-w +",
    r"openssl (?:enc|aes[\w-]{0,9})": r"-k +",
    r"ssh-keygen": r"-[NP] +",
}
_USER_FLAG_COMMANDS = r"(?a)\b(?:curl|https?|xh|lftp|smb[a-z]{3,6}|rpcclient)(?:\.exe)? "


def _is_password_flag(match: Match) -> bool:
    flag = match["flag"]
    commands = [names for names, flags in _PASSWORD_FLAGS.items() if re.fullmatch(flags, flag)]
    if not commands or not values.is_argument(match):
        return False
    is_port_mapping = re.search(r"\d:\d+$", match[0])
    command = values.command_before(match)
    # In `docker run --name mongo -p 27017`, the name is no command.
    if is_port_mapping or re.search(r"(?a)(?:--name|\b(?:mkdir|ssh|cp|find)) (?:\S+ )?$", command):
        return False
    return bool(re.search(rf"(?a)(?<![\w.-])(?:{'|'.join(commands)})(?:\.exe)? ", command))


def _is_user_flag(match: Match) -> bool:
    return values.is_literal(match) and bool(
        re.search(_USER_FLAG_COMMANDS, values.command_before(match))
    )


RULES = (
    Rule(
        "private key",
        ("-----begin ",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z0-9 ]{1,50}-----|(?:(?:\s|\\n)++[\w+/=]{16,})+)",
        lambda match: not re.search(r"----- [a-z]+ [a-z]+ ", match[0]),
    ),
    Rule("private key", ("private-lines",), r"Private-Lines: \d+\s+((?:\s*+[\w+/=]{16,}+)+)"),
    Rule("API key", (), rf"(?<![\w-])(?=[!-~]{{15}})(?:{VENDOR_KEYS})", values.is_generated),
    Rule("token", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    Rule(
        "token",
        ("bearer", "authorization"),
        r"""(?i)\b(?:bearer|authorization["']?[:=,] ?["']?(?:basic|token|bot|api-?key)) """
        r"([\w.~+/=-]*[\w=])",
        lambda match: values.is_generated(match) or bool(re.fullmatch(r"[^_.-]{8,}=", match[1])),
    ),
    Rule(
        "token",
        ("hooks.slack", "discord", "/bot/v2/hook/", "telegram.org"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
        r"|/bot/v2/hook/)([\w/-]{20,})|telegram\.org/bot(\d{8,10}:[\w-]{30,})",
    ),
    Rule(
        "password",
        ("://",),
        r"://[^\s/:@]{0,100}:([^\s/]{1,200})@(?=[\w\[])",
        values.is_url_password,
    ),
    # Go's MySQL driver and Oracle's clients take credentials with no scheme.
    Rule("password", (":",), r"(?<=\w):([^\s/:]{1,100})@(?:tcp|unix)\(", values.is_url_password),
    Rule(
        "password",
        ("sqlplus ", "expdp ", "impdp ", ":thin:"),
        r"(?:[a-z]+ (?:-\w )?|:thin:)\w{1,30}/([^\s@]{1,100})",
        values.is_literal,
    ),
    Rule(
        "API key",
        _KEY_CUES,
        rf"(?i){_KEY}(?:{_STATED}|[ \t]{{1,8}}|(?<![!-~])){_VALUE}",
        values.is_key,
    ),
    Rule("password", _PASSWORD_CUES, rf"(?i){_PASSWORD}{_STATED}{_VALUE}", values.is_password),
    Rule(
        "API key",
        _KEY_CUES,
        rf"(?i){_KEY}{_ABOVE}{_VALUE}",
        lambda match: values.is_under_its_label(match) and values.is_key(match),
    ),
    Rule(
        "password",
        _PASSWORD_CUES,
        rf"(?i){_PASSWORD}{_ABOVE}{_VALUE}",
        lambda match: values.is_under_its_label(match) and values.is_password(match),
    ),
    Rule("API key", ("key", "token", "secret"), rf"(?i){_KEY}{_ELEMENT}", values.is_key),
    Rule("password", ("pass", "pw"), rf"(?i){_PASSWORD}{_ELEMENT}", values.is_password),
    Rule(
        "password",
        ("password",),
        rf"(?i)password(?:{_SET_BY_CALL})",
        lambda match: values.is_literal(match) if match[1] else values.is_unstated_password(match),
    ),
    Rule(
        "password",
        _PASSWORD_CUES,
        rf"(?i){_PASSWORD}(?:[ \t]{{1,40}}+|(?<![!-~]))(?=[\w\"'“「]){_VALUE}",
        values.is_unstated_password,
    ),
    # "pass" alone is too common a word for anything but a value with digits.
    Rule(
        "password", ("pass",), rf"""(?i)\bpass["']? ?[:=] ?{_VALUE}""", values.is_unstated_password
    ),
    Rule(
        "password",
        ("pass",),
        rf"(?im)pass(?:word|phrase){_STATED}(?<! to )(?<!= )"
        r"((?:[a-z]{3,12} ){3,11}[a-z]{3,12})(?=$|[.,;\r])",
        values.is_passphrase,
    ),
    Rule(
        "password",
        ("identified ", "password"),
        r"(?:(?i:identified (?:with \w{1,40} )?by(?: password)?|(?<=with )password"
        r"|(?<=encrypted )password|(?<=login )password|password for \S{1,80} =)"
        r"|PASSWORD ?\(?)\s{0,40}+(?=N?[\"']\S)" + _QUOTED,
        values.is_password,
    ),
    Rule(
        "password",
        ("identified by ",),
        rf"(?i)identified by {_BARE}(?=;| account| default)",
        lambda match: match[0].startswith("IDENTIFIED") or values.is_unstated_password(match),
    ),
    Rule(
        "password",
        ("-p", "-a", "-w", "-k", "-n"),
        rf"(?<=\s)(?P<flag>-[pPawkN](?: {{1,8}}+|=)?+){_VALUE}",
        _is_password_flag,
    ),
    Rule(
        "password",
        ("-u", "--proxy-user", "-a"),
        r"""(?<![\w])(?:-[uUa]|-user|--proxy-user|-auth)[ =]?["']?[\w.@\\$+-]{0,100}+[:%,]"""
        r"""([^\s"'`\0-\x1f\x80-\U0010ffff]{1,200})""",
        _is_user_flag,
    ),
    Rule(
        "password",
        ("pass",),
        r"(?:(?:(?<=--)|(?<=--db-)|(?<=--http-)|(?<=--ftp-)|(?<=--proxy-)"
        r"|(?<=--admin-)|(?<=--require)|(?<=-store)|(?<=-key))"
        r"pass(?:word|wd|phrase)? (?![A-Z_]+\b)|(?<=[ =])pass:)" + _VALUE,
        values.is_argument,
    ),
    Rule(
        "password",
        ("echo ",),
        r"""echo (?:-n )?["']?(?:\w{1,32}:)?([^\s"'|]{1,200})["']? ?\| ?"""
        r"(?:sudo -S|(?:sudo )?(?:chpasswd|passwd --stdin)|[^\n|]{1,120} --password-stdin)",
        values.is_literal,
    ),
    Rule(
        "password",
        ("auth", ".login("),
        r"""(?i)(?:auth ?= ?\(|auth\(|\.login\()["'][^"'\n]{1,100}["'], ?""" + _QUOTED,
        values.is_literal,
    ),
    Rule(
        "password",
        ("账号密码", "帐号密码", "帳號密碼", "賬號密碼", "用户名密码"),
        rf"[^密]{{2,3}}密.(?:{_STATED}| ?)[\w.@-]{{1,60}} ?[/／，,和 ] ?{_BARE}",
        values.is_unstated_password,
    ),
    Rule(
        "password",
        ("htpasswd ", "convertto-securestring ", "/user:"),
        r"(?i)(?:htpasswd -[a-z]{0,4}b[a-z]{0,4} \S{1,100} \S{1,60}|/user:\S{1,60}(?= [^/])"
        rf"|convertto-securestring(?: -string)?) {_VALUE}",
        values.is_argument,
    ),
    Rule(
        "password",
        (),
        r"(?<![!-~])([!-~]{6,100}+)(?: ?就?是我[^\s，。]{0,8}?(?:密[码碼]|口令)(?![一-鿿])"
        r"| is (?:my|the) (?:\w{1,20} )?password\b(?! (?!for|to|now)))",
        values.is_unstated_password,
    ),
    Rule(
        "ID number",
        (),
        r"[1-8](?<![\w.-]\d)\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx](?![\w-])",
        values.has_resident_checksum,
    ),
    Rule(
        "ID number", (), r"\d(?<![\w-]\d)(?<!9)\d\d(?<!000|666)-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"
    ),
    Rule(
        "ID number",
        _ID_CUES,
        rf"(?i){_ID}(?:{_STATED}| ?)(?!\d{{4}}-\d\d-\d\d\b)"
        r"((?-i:[A-Z]{1,2} ?)?\d(?:[ -]?\d){5,17}(?: ?(?-i:[A-DXx]))?)\b",
    ),
)
KINDS = frozenset(rule.kind for rule in RULES)

_CUES = frozenset(cue for rule in RULES for cue in rule.cues)
_ASCII_CUES = frozenset(filter(str.isascii, _CUES))


def rules_for(lowered: str) -> list[Rule]:
    """Those that could match. Most texts have no cue, and every text of a turn comes here."""
    cues = _ASCII_CUES if lowered.isascii() else _CUES
    return _cued_by(tuple([cue for cue in cues if cue in lowered]))


@lru_cache(maxsize=256)
def _cued_by(cues: tuple[str, ...]) -> list[Rule]:
    return [rule for rule in RULES if not rule.cues or not set(cues).isdisjoint(rule.cues)]
