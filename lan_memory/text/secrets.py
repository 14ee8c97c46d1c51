"""Find keys, tokens, stated passwords and ID numbers in text, and mask them.

A secret is known by its shape (a vendor's prefix, a checksum) or by the words that introduce it,
never by randomness alone, so hashes and UUIDs pass. Every repeat in a pattern is bounded or
consumes what it scans, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

SecretPolicy = Literal["redact", "warn", "off"]
MASK_PREFIX = "[REDACTED "
_MAX_ECHOES = 50


class Masked(NamedTuple):
    """The text to store, and the kinds of secret that were found in it."""

    text: str
    kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Rule:
    """The last group that `pattern` matched is the secret, if `confirm` agrees."""

    kind: str
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = bool


_VENDOR_KEYS = (
    r"sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{20,}|AIza[\w-]{30,}|GOCSPX-[\w-]{20,}"
    r"|ya29\.[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI\w{12,}|AKID\w{20,}|pypi-AgE[\w-]{30,}"
    r"|(?:hf|npm|gsk|r8|dop_v1|shpat)_[A-Za-z0-9]{30,}|(?:xai|pplx|nvapi|tvly)-[\w-]{30,}"
    r"|SG\.[\w-]{16,64}\.[\w-]{16,}|\d{8,10}:AA[\w-]{30,}|[0-9a-f]{32}\.[A-Za-z0-9]{16}\b"
)
_KEY_NAMES = (
    r"(?:api|access|secret|private|auth|app|account|licen[cs]e|encryption|signing)[ _-]?(?:key"
    r"|token|secret)|client[ _-]?secret|(?<![a-z])(?:token|secret)|密[钥鑰]|秘[钥鑰]|私[钥鑰]|令牌"
)
_PASSWORD_NAMES = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw|(?-i:PIN)(?: code| number|码)?)|_pass"
    r"|密[码碼]|口令"
)
_ID_NAMES = (
    r"身份[证證](?:[号號][码碼]?)?|[护護]照(?:[号號][码碼]?)?|\bssn|\b(?:passport|social security"
    r"|national (?:id|insurance)|id card)(?: number| no\.?)?"
)
# What stands between a name and its value: "for the router is", "改成了", ": ".
_STATED = (
    r"""["'*`]{0,3}(?:(?: (?:for|to|of|on|at)(?: [\w.@'-]{1,40}){1,4}?)?"""
    r"(?: (?:is|was)(?: now| still| set to| changed to)?[: ]|'s | ?(?:=>|:=|[:=：]))"
    r"| to | ?(?:已经?|现在|还|就|都)?(?:是|[为為]|[改换设][成为]了?|设置[成为])[:：]?)"
    r"(?:\*\*(?= ))?[ \t]{0,8}"
)
_VALUE = (
    r"""(?:["'`“‘「](?P<quoted>[^\n"'`”’」]{3,200})["'`”’」]"""
    r"""|(?P<bare>[!#-&(-_a-~][!#-~]*(?<![.,;:)}\]'`])))"""
)
_PLACEHOLDER = re.compile(
    r"\[REDACTED|[*x.•_-]+$|<.*>$|\$\{|\$[A-Z_]+$|\{\{|%\w+%$|(?i:your[_-])|~?/\w+/|https?://"
    # Code: a call, a subscript, an attribute, or the variable that holds the password.
    r"|(?:[A-Za-z_.]+|[a-z][a-z\d_.]*)[(\[](?:$|'|\d$|[a-z_.]+(?:$|[=,()]))"
    r"|\(?(?:os|process|self|config|settings|env|args|request)\."
    r"|(?:[a-z]+_)*passw(?:or)?d(?:_[a-z]+)*$"
)
_FUNCTION_WORDS = (
    r"an?|the|in|on|at|to|of|by|as|not|no|too|very|so|my|your|his|her|our|their|its?|this|that"
    r"|what|where|with|from|under|about|being|just|also|still|always|never|same|only|than|one"
    r"|characters|digits|letters|every|each|all|some[a-z]*|[a-z]{2,}(?:ed|ly)"
)
_DESCRIPTIONS = (
    r"wrong|(?:in)?correct|right|weak|strong|long|short|(?:in)?valid|(?:in)?secure|(?:un)?safe|bad"
    r"|good|fine|okay|empty|blank|null|none|true|false|str|string|text|secret|private|public|old"
    r"|bytes|int|bool"
    r"|new|easy|hard|simple|complex|different|unique|random|optional|mandatory|necessary|unknown"
    r"|forgotten|lost|gone|stolen|broken|hidden|shown|reset|(?:un)?set|sent|kept|here|there|due"
    r"|ready|enough|important|temporary|default|plaintext|case-sensitive|sensitive|stale|below"
    r"|above|elsewhere|password|1password|bitwarden|keepass|lastpass|bcrypt|argon2\w*|sha-?\d+|md5"
    r"|base64|\d{1,2}(?:-\d\d|\+|-[a-z]+)?|[a-z]{3,}(?:ing|[ai]ble|less|ful|ous|ive)"
)


def _value(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _is_one_of(words: str, word: str) -> bool:
    return re.fullmatch(words, word, re.IGNORECASE) is not None


def _is_generated(match: re.Match[str]) -> bool:
    """Tell a key from a name such as `sk-learn-compatible-estimator` or `MAX_TOKEN_2`."""
    value = _value(match)
    if len(value) < 8 or not value.isascii() or " " in value or _PLACEHOLDER.match(value):
        return False
    if re.search(r"\d[A-Za-z]|[A-Za-z]\d\d|\d{6}", value):
        return True
    return bool(re.search(r"[A-Za-z]{20}", value)) and not re.fullmatch(
        r"(?:[A-Z]?[a-z]{3,})+", value
    )


def _is_password(match: re.Match[str]) -> bool:
    """Tell "the password is swordfish" from "the password is stored in the vault"."""
    value = _value(match)
    if len(value) < 3 or _PLACEHOLDER.match(value):
        return False
    if match["quoted"] or match.string[match.start("bare") - 1] == "=":
        return not _is_one_of("none|null|true|false|password", value)
    if _is_one_of(f"{_FUNCTION_WORDS}|{_DESCRIPTIONS}", value.rstrip("!?")):
        return False
    if not re.fullmatch(r"[A-Za-z]+(?:['-][a-z]+)?[!?]?", value):
        return True
    ends_clause = r"[ \t]*(?:$|[\r\n.,;)，。；）])| (?:and|but|so|for|if|now)\b"
    stated = not match[0].endswith(f" to {value}")
    return stated and bool(re.match(ends_clause, match.string[match.end() : match.end() + 20]))


def _is_unstated_password(match: re.Match[str]) -> bool:
    """With no "is" or colon, as in "密码 abc123", only a value with digits counts."""
    value = _value(match)
    return bool(re.search(r"\d{6}|[A-Za-z]\W?\d|\d[A-Za-z]", value)) and not (
        _PLACEHOLDER.match(value) or _is_one_of(_DESCRIPTIONS, value)
    )


def _is_passphrase(match: re.Match[str]) -> bool:
    words = _value(match).split()
    return not any(_is_one_of(_FUNCTION_WORDS + "|and|but|or|for|because", word) for word in words)


def _has_resident_checksum(match: re.Match[str]) -> bool:
    """The check digit of a Chinese resident ID (ISO 7064, MOD 11-2)."""
    digits = [10 if digit in "Xx" else int(digit) for digit in match[0]]
    return sum(digit * 2**place for place, digit in enumerate(reversed(digits))) % 11 == 1


_RULES = (
    _Rule(
        "private key",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z0-9 ]{1,50}-----|(?:(?:\s|\\n)++[\w+/=]{16,})+)",
        lambda match: not re.search(r"----- [a-z]+ [a-z]+ ", match[0]),
    ),
    _Rule("API key", rf"(?<![\w-])(?:{_VENDOR_KEYS})", _is_generated),
    _Rule("token", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    _Rule(
        "token",
        r"(?i)\b(?:bearer|authorization: (?:basic|token)) ([\w.~+/=-]*[\w=])",
        _is_generated,
    ),
    _Rule("token", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})"),
    _Rule(
        "password",
        r"://[^\s/:@]{0,100}:([^\s/]{1,200})@(?=[\w\[])",
        lambda match: not _PLACEHOLDER.match(match[1]),
    ),
    _Rule("API key", rf"(?i)(?:{_KEY_NAMES})(?:{_STATED}| ){_VALUE}", _is_generated),
    _Rule("password", rf"(?i)(?:{_PASSWORD_NAMES}){_STATED}{_VALUE}", _is_password),
    _Rule(
        "password",
        r"(?i)(?:\b(?:pass(?:word|wd|code)|pwd|pw) |(?:密[码碼]|口令) ?)(\w[!-~]{4,}[\w!#])",
        _is_unstated_password,
    ),
    _Rule(
        "password",
        rf"(?im)pass(?:word|phrase){_STATED}(?<! to )"
        r"((?:[a-z]{3,12} ){3,11}[a-z]{3,12})(?=$|[.,;\r])",
        _is_passphrase,
    ),
    _Rule(
        "ID number",
        r"(?<![\w.-])[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx](?![\w-])",
        _has_resident_checksum,
    ),
    _Rule("ID number", r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"),
    _Rule(
        "ID number",
        rf"(?i)(?:{_ID_NAMES})(?:{_STATED}| ?)(?!\d{{4}}-\d\d-\d\d\b)"
        r"((?-i:[A-Z]{1,2} ?)?\d(?:[ -]?\d){5,17}(?: ?(?-i:[A-DXx]))?)\b",
    ),
)


def _find(text: str) -> Iterator[tuple[int, int, str]]:
    for rule in _RULES:
        # ASCII classes, so that a key is found where Chinese text touches it.
        for match in re.finditer(rule.pattern, text, re.ASCII):
            if rule.confirm(match):
                yield *match.span(match.lastindex or 0), rule.kind


def _echoes(text: str, known: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    """Where a known secret comes again, without the words that gave it away."""
    for secret, kind in known.items():
        if secret in text:
            for match in re.finditer(rf"(?<!\w){re.escape(secret)}(?!\w)", text, re.ASCII):
                yield *match.span(), kind


def _can_be_traced(secret: str) -> bool:
    """A short word may well mean something else in the next sentence."""
    return len(secret) >= (8 if secret.isascii() and secret.isalpha() else 4)


def _mask(text: str, found: list[tuple[int, int, str]]) -> Masked:
    pieces: list[str] = []
    kinds: dict[str, None] = {}
    position = 0
    for start, end, kind in sorted(found, key=lambda place: place[0]):
        if start >= position:
            pieces += [text[position:start], f"{MASK_PREFIX}{kind}]"]
            kinds[kind] = None
        position = max(position, end)
    return Masked("".join([*pieces, text[position:]]), tuple(kinds))


def mask_secrets(text: str) -> Masked:
    """Replace each secret with `[REDACTED kind]`, leaving the words around it alone."""
    return screen(text, "redact")


def screen(text: str, policy: SecretPolicy) -> Masked:
    """Apply the user's policy: `redact` masks, `warn` only reports, and `off` does not look."""
    texts, kinds = screen_all([text], policy)
    return Masked(texts[0], kinds)


def screen_all(texts: Sequence[str], policy: SecretPolicy) -> tuple[list[str], tuple[str, ...]]:
    """Screen texts that belong together: a reply may repeat the password that a message stated."""
    if policy == "off":
        return list(texts), ()
    found = [(text, list(_find(text))) for text in texts]
    secrets = [(text[start:end], kind) for text, places in found for start, end, kind in places]
    known = {secret: kind for secret, kind in secrets[:_MAX_ECHOES] if _can_be_traced(secret)}
    masked = [_mask(text, [*places, *_echoes(text, known)]) for text, places in found]
    kinds = tuple(dict.fromkeys(kind for one in masked for kind in one.kinds))
    return [one.text for one in masked] if policy == "redact" else list(texts), kinds
