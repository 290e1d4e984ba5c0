"""What a value looks like: a secret, or one of the things that stand in a secret's place in prose and code."""

import re
from collections.abc import Iterator

Spans = Iterator[tuple[int, int]]

PASSWORD = (
    r"(?<!1)pass(?:word|wd|phrase|code)|pwd|(?<![a-z])pw|(?<=_)(?-i:PASS)"
    r"|\b(?:pasword|passwrod|passwrd|p/w|(?-i:pswd?)|psk(?==))"
)
FOREIGN_PASSWORD = (
    r"passwort|kennwort|mot\ de\ passe|\bmdp|contrase[ñn]a|\bsenha|palavra-passe"
    r"|wachtwoord|has[łl]o"
    r"|\b[mts][iu]\ clave|\bclave\ del?\ (?:acceso|wi-?fi)"
    r"|lösenord|adgangskode|passord|salasana|\bheslo|şifre(?:m|si)?|kata\ sandi|mật\ khẩu|пароль|κωδικός\ πρόσβασης"
    r"|密[码碼]|口令|パスワード|비밀번호|पासवर्ड|كلمة\ (?:المرور|السر)"
)

_STAND_IN = re.compile(
    r"""(?x) \[[\w ]+\]?$ | [*\u2022\u25cf.\u2026xX_#?-]+$ | \$[A-Za-z_]+(?:[:.]\w+|->\w+|\[.*)?[;,)]*$ | \$[A-Z_]+\d?$
    | \$\d$ | [$\#]?\{ | \$\( | <[\w ./|-]+(?:>|$) | <[%?] | %[s(] | %\w+%$ | [:@&*!=][A-Za-z_]+[;,)]*$ | = | \*{3}
    | [A-Z]+(?:_[A-Z]+)+\d?$ | (?i:(?:your|my|the|some)[_-]?(?:\w+[_-])?(?:password|secret|token|key)(?:[_-]?here)?$)"""
)
_CODE = re.compile(
    r"""(?x) (?!\S*(?:[)\]]\w|[#^~@])) \(?[A-Za-z_][\w.:>?$-]*(?:[(\[]|<[A-Za-z]+>)
    | [a-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+(?<!\d\d)[!;,)]*$ | [A-Z][a-z]\w*(?:\.|::)[A-Z_]{4,}$"""
)
_PLACE = re.compile(
    r"""(?x) [a-z][\w+]*:// | arn: | (?:vault|ssm|secret|env|file|projects)[:/] | [A-Za-z]:\\ | (?:~|\.\.?)/
    | /(?:[a-z_.][a-z\d_.-]*|Users|Volumes)(?:/|$) | /$ | [\w.+-]+@[a-z-]+(?:\.[a-z-]+)*\.[a-z]{2,}$"""
)
_TERM = re.compile(
    r"""(?ix) (?: (?:sha|aes|rsa|md|utf|base|argon|pbkdf|rot|wpa|oauth|fido|iso|tls|bcrypt|n?varchar)-?\d+(?:id?|d)?
        | [12](?:password|fa) | m(?:in|ax)\.?\d+ | [vV]?\d+(?:\.\d+)+ | \d+(?:st|nd|rd|th|am|pm|ms|x|chars?|days?|bits?)
        | \d+(?:[-\u2013/:.]\d+)*[%+]? (?=-[^\W\d]) | \d+[%+] | \d\d?[-\u2013:]\d\d? | \d{4}-\d\d-\d\d(?:T[\d:.+Z]+)?
        | \d\d?[/.]\d\d?[/.]\d{2,4} | \d{1,3}(?:\.\d{1,3}){3}:\d+ ) (?:[-/+_][^\W\d]+\d{0,3})* !*"""
)
"""An algorithm, a version, a date or a size."""
_NO_KEY = re.compile(r"(?i)x{8}|(?<![a-z])your[_-]|\d{4}-\d\d-\d\dT|%[-a-z]?(?![\da-f])|^id=")
_PROSE = re.compile(
    r"""(?ix) a|an|the|i|it|its|we|you|he|she|they|me|us|my|our|your|his|her|their|this|that|what|which|who|where|when
    | how|in|on|at|to|of|for|from|by|with|as|or|if|because|than|about|under|over|inside|during|unless|until|since|after
    | before|without|between|via|per|is|are|was|be|been|has|have|not|no|never|too|very|way|quite|pretty|super|just|also
    | still|always|already|now|again|here|there|today|only|all|each|some\w*|any\w*|every\w*|nothing|more|less|much|same
    | must|should|can|will|case|characters?|chars|letters?|digits?|words?|symbols?|days|long|required|optional|string
    | str|text|varchar|null|none|else|(?:in)?valid|incorrect|wrong|please|see|ask|enter|use|click|(?:re)?set|works
    | stored|saved|kept|changed|expired|shared|written|sent|getting|being|really|min(?:imum)?|max(?:imum)?|contact
    | whatever|password\W* | \S*[=:]\S* """
)
_DESCRIPTION = re.compile(
    r"""(?ix) \w+n't | (?:secret)?str | (?:secure)?string|text|none|null|nil|undefined|true|false|yes|no|not
    |bool(?:ean)?
    | bytes|number|object|await|[bs]crypt|(?:plain|clear)text
    | lambda|function|reset|set|sent|wrong|right|incorrect|weak|strong|long|short|simple|complex|easy
    | hard|(?:in)?secure|(?:un)?safe|private|public|empty|blank|(?:in)?valid|(?:un)?known|lost|forgotten|stolen|hidden
    | gone|old|new|same|different|fine|ok|okay|good|bad|better|above|below|him|them|others|mine|yours|login|work|expire
    | change|continue|required|optional|redacted|masked|filtered|removed|missing|expired|hashed|encrypted|omitted|unset
    | n/a|tbd|todo|random|unique|(?:upper|lower)case|(?:alpha)?numeric|due|overdue|ready|enough|broken|absent|present
    | error|failure|success|mismatch|sorry|fresh|stale|current|elsewhere|online|offline|down|out|next|key|done|given
    | shown|taken|chosen|spelt|similar|awkward|crap|rubbish|garbage|junk|gibberish
    |toast|dumb|stupid|silly|tricky|fake|real"""
)
_ADJECTIVE = re.compile(
    r"(?i)\w+(?:ed|ing|ly|ble|ive|al|[oa]ry|ful|less|ous|[ae]nt|ic|ete|ate|er|est)|correct"
    r"|\w*(?:pass|pwd|secret|hash)(?:word)?"
)


def is_given(value: str) -> bool:
    """Whether a value is an actual one.

    Not a placeholder, a variable, a call or a path, which code and instructions have in a secret's place.
    """
    return bool(value.strip()) and not any(pattern.match(value[:200]) for pattern in (_STAND_IN, _CODE, _PLACE))


def is_key(value: str, *, or_slug: bool = True) -> bool:
    """A slug, such as `shop-tls-2024`, may be a key, but is as often the name under which one is kept."""
    if not or_slug and re.fullmatch(
        r"(?:(?:[A-Za-z][a-z]*+|[A-Z]++\d{0,3}|v?\d{1,8})(?:[-_./:]|$))++|0x[\da-fA-F]{40}", value[:60]
    ):
        return False
    mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value) and not _NO_KEY.search(value)
    return len(value) >= 12 and " " not in value and value.isascii() and bool(mixed) and is_given(value)


def is_unlike_a_word(value: str) -> bool:
    odd = re.search(r"\d|[a-z][A-Z]|\w[!@#$%^&*+=~]\w|\w[@#$%^*+~]$", value)
    return len(value) >= 5 and bool(odd) and not _TERM.fullmatch(value)


def is_prose(word: str) -> bool:
    """A word that describes a password, or is the first after one."""
    return bool(_PROSE.fullmatch(word))


def describes(word: str, *, surely: bool = False) -> bool:
    """Whether a plain word says what a password is like. Unless `surely`, its ending is enough."""
    word = word.rstrip("!?")
    return bool(_DESCRIPTION.fullmatch(word) or is_prose(word) or (not surely and _ADJECTIVE.fullmatch(word)))
