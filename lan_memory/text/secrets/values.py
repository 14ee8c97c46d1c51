"""Judge a value that a rule found: a secret, or code, a placeholder or ordinary words?

A judge sees a bounded stretch of text on either side of the match, which keeps the time linear.
"""

import re

Match = re.Match[str]

_REACH = 300
_PLACEHOLDER = (
    r"\0|[*xX.•_…-]+$|<.*>$|<[A-Za-z_-]+$|\\?\$[{(]|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+|\d)$|\$env:|[#%]?\{\{"
    r"|[#%]?\{[\w.\[\]'\"!:()]*\}?$|%\w+%$|\[?(?:\w+=)?%(?:\(\w+\))?[sr]$|<%"
    r"|\[[A-Za-z_ -]+\]?$"
    r"|(?i:your[_ -]?[a-z_ -]*$|your[_-]|(?:os\.environ|env)[/:])|(?:~|\.\.?)?/[\w.-]+/|[~.]/|https?://"
    r"|[\w-]{0,12}(?:\.\.\.|…|\*{3,}|[xX]{5,})$|(?:[A-Z]+_)+(?:PASS\w*|PWD|KEY|SECRET|TOKEN|HERE)$"
    r"|(?:[a-z]+[_-])*passw(?:or)?d(?:[_-][a-z]+)*$|[^\w]+$(?<![!@#$%^&])"
)
_PLACEHOLDER_WORDS = r"none|null|nil|undefined|true|false|yes|password|passwd|pass|pwd|string"
_CREDENTIAL_WORDS = r"(?i)pass|pwd?(?![a-z])|secret|token|key|cred|auth|hash"
_TYPES = r"[A-Z]\w*(?:Str|String|Bytes|Field|Type|Input)|Any|Optional|(?i:boolean|number|varchar)"
_ALGORITHMS = r"(?:id_)?(?:base|sha|aes|rsa|ed|utf|[ehr]s)-?\d{1,5}-?[a-z]{,6}"
_STATEMENT = (
    r"\s*(?:if|elif|else|while|for|with|def|class|case|except|return|const|let|var|final)\b"
)
_CHOSEN_KEY = (
    r"(?i)(?:secret(?:[_-]?key)?|api[_-]?key|(?:access|auth)_token)[\"'\]]* *(?:[:=]>?|>) *[\"']?$"
    r"|(?:--(?:api-key|token|secret)[ =]"
    r"|(?:我的|my )[\w ]{0,12}(?:key|token|[钥鑰]) ?(?:就?是|is |[:：]) ?)$"
)
# Keys that name or order data, or are meant to be seen.
_OPEN_KEY = (
    r"(?i)(?:cache|primary|foreign|sort|partition|hash|range|row|index|unique|lookup|group|routing"
    r"|idempotency|object|s3|storage|redis|project|issue|pub|public|publishable|site|host|gpg"
    r"|publickey|websocket|page|next|continuation|缓存|公)[ _-]?$"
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


def _value(match: Match) -> str:
    return match[match.lastindex or 0]


def _is_one_of(words: str, word: str) -> bool:
    return re.fullmatch(words, word, re.IGNORECASE) is not None


def _before(match: Match) -> str:
    return match.string[max(0, match.start() - _REACH) : match.start()]


def _line_before(match: Match) -> str:
    return _before(match).rpartition("\n")[2]


def _line_after(match: Match) -> str:
    return match.string[match.end() : match.end() + _REACH].partition("\n")[0].rstrip()


def _lead(match: Match) -> str:
    """The name, and what joins it to the value."""
    return match.string[match.start() : match.start(match.lastindex or 0)]


def _is_bare(match: Match) -> bool:
    return match.lastgroup == "bare"


def _is_shell_variable(match: Match) -> bool:
    return _lead(match).isupper() and re.fullmatch(r"\w+=[\"']?", _lead(match)) is not None


def is_literal(match: Match) -> bool:
    """Where only a secret can stand, anything but a placeholder is one."""
    value = _value(match)
    return len(value) >= 3 and not (
        re.match(_PLACEHOLDER, value) or _is_one_of(_PLACEHOLDER_WORDS, value)
    )


def is_url_password(match: Match) -> bool:
    return not re.match(_PLACEHOLDER, match[1]) and match[1] != "pass"


def _is_expression(match: Match) -> bool:
    """A call, a subscript, a generic type or an attribute."""
    value = _value(match)
    rest = value[:_REACH] + _line_after(match)
    if opened := re.match(r"[(\[!*&$@]{0,2}[A-Za-z_](?:[\w.]|::|->|\?\.)*+!?[(\[<]", rest):
        # A bracket inside a password is left open, or the password goes on after it.
        return bool(re.search(r"(?a)^$|[)\]>](?![\w!@#])|[,(\[{]$", rest[opened.end() :]))
    return bool(
        re.match(r"\(?(?:os|process|self|this|config|settings|env|args|req|request)\.", value)
        or re.fullmatch(r"[($@]?[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+)+!?", value)
        or re.fullmatch(r"(?:\w+\.)?[A-Z]\w*(?:Private|Public|Secret)Key", value)
        or re.fullmatch(r"[(\[{:!*&@$][A-Za-z_]*(?:['\"].*)?", value)
    )


def _is_variable(match: Match) -> bool:
    """Tell `connect(password=entered)` from the `password=letmein` of a settings file."""
    value, lead = _value(match), _lead(match)
    if not re.fullmatch(r"[A-Za-z_]+\d?", value) or not re.search(r"[:=]", lead):
        return False
    before, after = _line_before(match), _line_after(match)
    if _is_shell_variable(match) and not after.startswith((",", ")")):
        return False
    if re.fullmatch(r"(?i)(?:new_?|old_?)?(?:password|pwd)[12]", value):
        return " = " in lead or after.startswith((",", ")"))
    if value[-1].isdigit():
        return False
    spaced = " = " in lead or ":=" in lead
    compound = re.search(r"_|[a-z][A-Z]", value)
    return bool(
        re.fullmatch(_TYPES, value)
        or re.match(r",$|,? ?[)}]|, \w+[=:]| [=|+%?]| (?:if|or)\b.*[=(\"']", after)
        or (spaced and (compound or before[:1].isspace() or after == ";"))
        or (compound and re.search(_CREDENTIAL_WORDS, value))
        or re.search(r"(?:self|this|cls)\.\w*$", before)
        or re.match(_STATEMENT, before)
    )


def _is_code(match: Match) -> bool:
    return _is_bare(match) and (_is_expression(match) or _is_variable(match))


def _looks_generated(value: str) -> bool:
    if len(value) < 8 or not value.isascii() or " " in value:
        return False
    if re.search(r"\d[A-Za-z]|[A-Za-z]\d\d|\d{6}", value):
        return True
    letters = max(re.findall(r"[A-Za-z]+", value), key=len, default="")
    return len(letters) >= 20 and not re.fullmatch(
        r"[a-z]*+(?:[A-Z]{1,5}+[a-z]{2,}+)++|[a-z]{,30}", letters
    )


def _is_made_of_words(value: str) -> bool:
    """A name or a path, such as `user_profile_v2` or `uploads/2026/a.png`."""
    parts = re.split(r"[_./:-]+|(?<=[a-z]{3})(?=[A-Z][a-z]{2})", value)
    word = r"(?:[A-Z]?[a-z]{,15}|[A-Z]{,15})\d{,3}|\d{,8}|[a-z]\d\d?[a-z]"
    return len(parts) > 1 and all(re.fullmatch(word, part) for part in parts)


def is_generated(match: Match) -> bool:
    """Tell a key from a name such as `sk-learn-compatible-estimator`."""
    return _looks_generated(_value(match)) and is_literal(match)


def is_key(match: Match) -> bool:
    """The value of something called a key, a token or a secret. Most such things are harmless."""
    value, lead = _value(match), _lead(match)
    if len(value) < 6 or " " in value or _is_one_of(_ALGORITHMS, value):
        return False
    if not is_literal(match) or _is_code(match):
        return False
    before = _line_before(match)[-20:]
    if re.search(_OPEN_KEY, before):
        return False
    generated = _looks_generated(value) and not _is_made_of_words(value)
    name = before + lead
    if re.search(_CHOSEN_KEY, name):
        # These may be chosen by a person, like a password.
        chosen = _is_shell_variable(match) or not _is_bare(match) or re.search(r"\d", value)
        is_name = re.search(r"(?i)api.?key|[_-](?:key|secret|token)|[<{]|^[a-z]+:", value)
        return generated or bool(chosen and not is_name)
    if not generated or not lead.lower().startswith(("key", "sig", "auth", "code")):
        return generated
    return _is_credential_key(match, before)


def _is_credential_key(match: Match, before: str) -> bool:
    """A plain "key" may be a dictionary's, so it needs a telling place or a long random value."""
    value, lead = _value(match), _lead(match)
    if not re.fullmatch(r"[\w+/=.~!@#$%^&*:-]+", value):
        return False
    if re.fullmatch(r"[a-z]{4,}(?:[A-Z][a-z]+)*(?:19|20)\d\d", value):
        return False
    telling = (
        r"(?i)(?:[?&]|--|[A-Z]-|\bmy (?:\w+ )?|(?:api|access|secret|private|auth|app|account|client"
        r"|licen[cs]e|encryption|signing|master|subscription|admin|service|product)[ _.-]?)$"
    )
    if re.search(telling, before) or not (before[-2:] + lead).isascii():
        return True
    if lead.isupper() and before.endswith("_"):
        return True
    if len(value) < 10 or len(re.findall(r"\d[A-Za-z]", value)) < (
        2 if before[-1:] in ("_", ".") else 3
    ):
        return False
    return not re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", value) or " is " in lead


def _is_other_setting(match: Match) -> bool:
    """A name that only ends like a password's: a limit, a switch, a stage, a directory."""
    name = _line_before(match)[-12:] + _lead(match)
    return bool(
        re.search(r"(?i)(?<![a-z])(?:min|max|show|has|is|use|ask|prompt)_?pass", name)
        or re.search(r"(?i)(?:first|second|last|next|single|render|forward|proxy)_?pass\b", name)
        or (_lead(match).lower().startswith("pwd") and re.fullmatch(r"/[a-z]+", _value(match)))
        or re.match(r" ?(?:加密|哈希|雜湊|格式|[编編][码碼])", _line_after(match))
        or re.match(r"(?:required|nullable)\|", _value(match))
    )


def is_password(match: Match) -> bool:
    """Tell "the password is swordfish" from "the password is stored in the vault"."""
    value, lead = _value(match), _lead(match)
    if not is_literal(match) or _is_code(match):
        return False
    if _is_other_setting(match):
        return False
    if not _is_bare(match):
        # A form's label or its error message, a template, or text between two strings.
        return not re.search(r"(?i)^[\s),]|^\{\w+\}|(?:^| )passwords?\b|密[码碼]", value)
    if lead.endswith("=") and not _is_one_of("str|bytes|int|bool|" + _FUNCTION_WORDS, value):
        return True
    if _is_one_of(f"{_FUNCTION_WORDS}|{_DESCRIPTIONS}", value.rstrip("!?")):
        return _is_shell_variable(match)
    if not re.fullmatch(r"[A-Za-z]+(?:['-][a-z]+)?[!?]?", value):
        return True
    ends_clause = r"[ \t]*(?:$|[.,;)，。；）\"'`])| +#| (?:and|but|so|for|if|now)\b"
    return not lead.endswith(" to ") and bool(re.match(ends_clause, _line_after(match)))


def is_under_its_label(match: Match) -> bool:
    """A value on the line after its name stands alone there, unlike a nested field or a block."""
    return not (
        re.match(_STATEMENT, _line_before(match))
        or _line_after(match) not in ("", "。", "`", "```", ",")
        or re.match(r"[A-Za-z_]+=[^=]|[\w@:~/-]+[>$]$", _value(match))
    )


def is_unstated_password(match: Match) -> bool:
    """With no "is" or colon, as in "密码 abc123", only a value with digits counts."""
    value = _value(match)
    return (
        len(value) >= 6
        and bool(re.search(r"\d{6}|[A-Za-z][\W_]?\d|\d[A-Za-z]", value))
        and is_literal(match)
        and not (_is_code(match) or _is_one_of(_DESCRIPTIONS, value))
    )


def is_passphrase(match: Match) -> bool:
    words = _value(match).split()
    return not any(_is_one_of(_FUNCTION_WORDS + "|and|but|or|for|because", word) for word in words)


def is_argument(match: Match) -> bool:
    """The value of a flag, and not the next flag or the next word of a sentence about it."""
    value = _value(match)
    if not is_literal(match) or not _is_bare(match):
        return is_literal(match)
    in_prose = _lead(match).endswith(" ") and _is_one_of(
        rf"{_FUNCTION_WORDS}|and|for|then|will|sets|takes|means|option|flag|argument", value
    )
    return not (in_prose or value.startswith(("-", "<", ">", "|", "&&")))


def command_before(match: Match) -> str:
    """The shell command that the match is part of, up to the match."""
    joined = re.sub(r"[\\^`]\r?\n", " ", _before(match))
    return re.split(r"\n|&&|[|;] ", joined)[-1]


def has_resident_checksum(match: Match) -> bool:
    """The check digit of a Chinese resident ID (ISO 7064, MOD 11-2)."""
    digits = [10 if digit in "Xx" else int(digit) for digit in match[0]]
    return sum(digit * 2**place for place, digit in enumerate(reversed(digits))) % 11 == 1
