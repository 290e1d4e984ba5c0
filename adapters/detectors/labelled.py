"""Finds a value that the words before it, or the name of its field, call a secret: "my password is", `API_KEY=`."""

import re
from collections.abc import Iterator

from whilom.adapters.detectors import long_secrets, values
from whilom.adapters.detectors.values import FOREIGN_PASSWORD, PASSWORD
from whilom.engine.privacy.minimisation import Found

_CONTEXT = 60

_KEY = r"""(?:api|access|secret|private|auth|signing|encryption|master|licen[cs]e|apim-subscription|pre-?shared)
    [\ _-]?key(?:_base)? | secret | token
    | api-schlüssel | clé\ (?:d.)?api | clave\ (?:de\ (?:la\ )?)?api | 密钥 | apiキー"""
_COOKIE = r"(?<![a-z])(?-i:sessionid|JSESSIONID|PHPSESSID)(?==)"
_CODE = r"""(?<![a-z])(?: pin(?:[\ _-]?(?:code|number))?
    | (?P<on_a_card>cv[vc]2?|security[\ _-]code|prüfnummer|cryptogramme)
    | geheimzahl | 暗証番号 )"""
_LABEL = rf"(?P<key>{_KEY}|{_COOKIE}) | (?P<password>{PASSWORD}) | (?P<foreign>{FOREIGN_PASSWORD}) | (?P<code>{_CODE})"
_WHOSE = r"""(?: \ (?:für|fürs|vom?n?|zu[mr]|pour|d[eoau]l?|para|per|di|voor|van|от|для)(?:\ [\w.'\u2019@-]{1,40}){1,4}?
    | \ (?:wi-?fi|wlan|admin|actuel|actual|temporal|temporaire|(?-i:[A-Z]\w{2,20})(?=\ est?\b))
    | \ \([\w .@-]{1,40}\) )"""
_IS = r""",?\ (?:ist|lautet|heißt|war|est|c['\u2019]est|es|era|é|è|är|er|jest|to\ jest|adalah|là|это|[\u2013\u2014-])
    (?:\ (?:jetzt|nun|maintenant|ahora|agora))? \ ?:?(?=\s)"""
_IS_UNSPACED = r"\ ?(?:(?:改[成为]了?|设[置为]为?|就?是|[为為]|は|[는은])[:\uff1a\u3001]?|\uff1a)"
_OPENING, _CLOSING = '"\u201c\u201e\u00ab\u300c', '"\u201c\u201d\u00bb\u300d'
_UNSPACED = "\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
_LABELLED = re.compile(
    rf"""(?ix) (?: {_LABEL} | (?P<short>\bpass(?=\ ?[:=])) ) (?:(?![a-z])|(?<=[{_UNSPACED}]))
    (?: (?:\\?["'`]\]?|\*\*)? [ \t]{{0,20}} (?P<sign>[=-]>|:=|[:=]) (?:\*\*(?=\s))?
      | (?:{long_secrets.WHOSE}|{_WHOSE}|\ (?:I|we)\ (?:used?|set|chose))?
        (?: (?P<verb>\ (?:is|was|will\ be)(?:\ (?:now|still))?|['\u2019]s
            |\ (?:(?:has\ been|was|is)\ (?:changed|(?:re)?set)\ )?to) (?::|(?=\s))
          | (?P<other>{_IS}|{_IS_UNSPACED}|\ ?[:=]) )
      | (?=\ ) | (?<=[{_UNSPACED}]) )
    (?=(?P<gap>\s{{0,20}})(?: \\?[{_OPENING}](?P<double>[^{_CLOSING}\n]{{1,200}}?)\\?[{_CLOSING}]
                 | ['`\u2018](?P<single>[^'`\u2019\n]{{1,200}})['`\u2019]
                 | (?P<bare>(?:[^\s"'`&;<\\{_UNSPACED}]|[&;](?![a-z_ ]{{1,30}}=)|<(?!/|br)){{1,2000}}) ))"""
)
"""A label; a `sign`, a `verb` or some `other` link; and a value in `double` or `single` quotes, or `bare`."""
_FIELD = re.compile(rf"(?ix)(?:{_LABEL}|(?P<header>authorization))$")

_CURSOR = re.compile(
    r"""(?ix) (?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))
    (?: (?:next)?page | paging | pagination | next | prev(?:ious)? | cursor
    | continu(?:e|ation) | skip | delta | sync | resum(?:e|ption) | scroll | start(?:ing)? | after | before | offset
    | batch | forward | backward | sequence | change | idempoten\w+ | request | client | dedup\w* | cancel\w* | lock
    | correlation | fencing | concurrency | version | task | [cx]srf(?:middleware)? | device | push | fcm | tracking
    | upload | cart | checkout | payment | card | share | unsubscribe | public(?:key)? | publishable | [be]os | pad
    | stop | design ) [\ _-]? $"""
)
"""Before "token", these name a place in a list or some other handle, which opens nothing."""
_ABOUT_ONE = re.compile(
    r"""(?ix) (?<![a-z]) (?: forgot(?:ten)? | reset | change | show | hide | has | is | use | requires? | needs? | ask
    | invalid | wrong | incorrect | failed | missing | bad | enter | allow | remember | no | label | error ) [\ _-]?$"""
)
"""Before "password", these begin a caption or an option, as in `forgot_password`."""
_CHANGED = re.compile(r"(?i)\b(?:chang|(?:re)?set|updat)")
_LOCK = r"(?:card|\batm|bank(?:ing)?|debit|\bsim|phone|lock|door|\bupi|log ?in|alarm|safe|karten?|carte|tarjeta)"
_UNLOCKS = re.compile(rf"(?i){_LOCK}(?:'s)?[ ._-]?pin|pin\b[^,.\d]*{_LOCK}|\b(?:my|meine?|mon|mi) pin\b(?!.code)")
_CLAUSE_END = re.compile(r"[ \t]*(?:$|[\n\r,;.!)\"`&<]|'(?!s)|\\|(?:and|but|btw|if|so|now|lol)\b)")
_IN_CODE = re.compile(r"[;,)]+[ \t]*(?:$|[\n\r}]|\w+\??: )|\)|[ \t]*(?:\}|\|\||\?\?|if\b|or\b)")


def found(text: str, *, name: bool) -> Iterator[Found]:
    position = 0
    while match := _LABELLED.search(text, position):
        position = match.end()
        form = "double" if match["double"] else "single" if match["single"] else "bare"
        start, given = match.start(form), match[form]
        value = given.rstrip(".,;:?)]}") if form == "bare" else given.strip()
        start += given.index(value)
        if (name and match["sign"] != "=") or not (values.is_given(given) and values.is_given(value)):
            continue
        if _is_secret(match, value, start + len(value), quoted=form != "bare"):
            position = start + len(value)
            yield Found(start, position, "key" if match["key"] else "password")


def kind_of_field(field: str, value: str) -> str | None:
    """The kind of secret that a whole value is, by its JSON key or predicate."""
    if not (called := _FIELD.search(field)) or not values.is_given(value):
        return None
    before = field[: called.start()]
    if called["key"] or called["header"]:
        return "key" if _is_key(called[0], before, value.rpartition(" ")[2] if called["header"] else value) else None
    if called["code"]:
        return "password" if _is_code(called, field, value) else None
    if called["foreign"] or _ABOUT_ONE.search(before):
        return "password" if " " not in value and _is_strong(value) else None
    return None if _is_wording(value) else "password"


def is_cursor(before: str) -> bool:
    """Whether the text ends by calling what follows a token that opens nothing."""
    label = re.search(r"(?i)(?:token|(?P<cursor>cursor))[\\\"' :=]*$", before[-_CONTEXT:])
    return bool(label and (label["cursor"] or _CURSOR.search(label.string[: label.start()])))


def _is_secret(match: re.Match[str], value: str, end: int, *, quoted: bool) -> bool:
    before = match.string[max(match.start() - _CONTEXT, 0) : match.start()]
    linked = bool(match["sign"] or match["verb"] or match["other"])
    if match["key"]:
        # With no word or sign between them, "token X" is as likely to give the token's id.
        an_id = not linked and re.fullmatch(r"[a-z\d]+(?:-[a-z\d]+){2,}", value)
        return not an_id and _is_key(match["key"], before, value)
    if match["code"]:
        stated = linked or match["on_a_card"] or match["code"].isupper() or _UNLOCKS.search(before + match[0])
        return bool(stated) and _is_code(match, before + match[0], value)
    if match["short"]:
        return bool(re.search(r"(?i)user|login|admin|e-?mail|wi-?fi|ssid", before)) and _is_strong(value)
    if match["verb"] == " to" and not _CHANGED.search(before):
        return False
    if not linked:
        named = quoted and (match[0].isupper() or re.search(r"(?i)\b(?:with|using|and) (?:the )?$", before))
        return (bool(named) and not _is_wording(value)) or ("=" not in value[:-2] and _is_strong(value))
    if quoted:
        return _is_quoted_password(match, before, value)
    return _is_bare_password(match, before, value, end)


def _is_key(label: str, before: str, value: str) -> bool:
    vague = label in ("secret", "token", "Secret", "Token") and not re.search(
        r"(?i)(?:client|api|jwt|auth|access).?$", before
    )
    return values.is_key(value, or_slug=not vague) and not is_cursor(before + label)


def _is_code(label: re.Match[str], context: str, value: str) -> bool:
    if not value.isdigit() or not 3 <= len(value) <= 8:
        return False
    # India's postal codes are PINs of six digits, and a chip's pins have up to three.
    return bool(label["on_a_card"] or len(value) in (4, 5) or (len(value) > 5 and _UNLOCKS.search(context)))


def _is_quoted_password(match: re.Match[str], before: str, value: str) -> bool:
    # In `input("Password: ") + name + "!"`, the quotation mark closes the label's own string.
    if re.match(r"[),;+]|\s", match["double"] or match["single"]) and match[0][-1] in ":=" and not _is_strong(value):
        return False
    if match["foreign"] or _ABOUT_ONE.search(before):
        return _is_strong(value) or bool(match["other"] and ":" not in match["other"] and not _is_wording(value))
    return not _is_wording(value) or bool(match["verb"] and " " in value and "password" not in value.lower())


def _is_bare_password(match: re.Match[str], before: str, value: str, end: int) -> bool:
    text = match.string
    if match["sign"] and re.fullmatch(r"[A-Za-z_]\w*", value):
        in_code = _IN_CODE.match(text, end) or match[0].endswith((" =", ":=", "=>"))
        if in_code and (not re.search(r"\d", value) or re.fullmatch(r"(?i)\w*(?:password|pwd|pw|hash)\d", value)):
            return False
    if match[0].lower().startswith("pwd") and re.fullmatch(r"[a-z\d_.-]+(?:/[\w.-]+)+", value):
        return False
    if value.isdigit():
        return len(value) >= 4 and not re.match(
            r" (?:char|digit|byte|bit|day|time|Zeichen|car|k?W\b)", text[end : end + 9]
        )
    if values.is_unlike_a_word(value):
        # A word in mixed case is a variable after a sign, and a product's name if more words follow.
        alone = _CLAUSE_END.match(text, end) and not re.search(r"-[a-z]+$", value)
        doubt = match["foreign"] or _ABOUT_ONE.search(before) or (match["sign"] and not re.search(r"[^\w-]|\d", value))
        return _is_strong(value) or _is_setting(match) or bool(alone and not doubt and not _is_wording(value))
    if match["foreign"] or match["other"] or "\n" in match["gap"] or _ABOUT_ONE.search(before):
        return False
    return _is_plain_password(match, value) and bool(_CLAUSE_END.match(text, end) or match["sign"] == "=")


def _is_plain_password(match: re.Match[str], value: str) -> bool:
    """A word, or three and more joined by hyphens. Two, as in "case-sensitive", are a description."""
    parts = value.rstrip("!").split("-")
    # "passwd:" is also the file of accounts, before one of its fields.
    if match[0].lower() == "passwd:" and not match["gap"]:
        return False
    if len(parts) == 2 or len(value) < 4 or not all(map(str.isalpha, parts)) or not value.isascii():
        return False
    return not any(values.describes(part, surely=_is_setting(match) or len(parts) > 1) for part in parts)


def _is_setting(match: re.Match[str]) -> bool:
    """As `DB_PASSWORD=postgres`, whose value is no variable and no description."""
    return match[0].isupper() and match["sign"] == "=" and not match["gap"]


def _is_strong(value: str) -> bool:
    """Whether a value looks like a strong password. No word of any language, and no number, is written so."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*+~]\w", value)
    return bool(mixed) and " " not in value and values.is_unlike_a_word(value)


def _is_wording(value: str) -> bool:
    """A caption, a message or a type, such as forms, translations and schemas have under the key `password`."""
    words = value.split()
    if not words or re.fullmatch(r"[a-z]+(?:\|[\w:]+)+", value):
        return True
    if _is_strong(words[0]):
        return False
    if re.search(rf"(?ix)password|{FOREIGN_PASSWORD}", value) and (len(words) > 1 or not re.search(r"\d", value)):
        return True
    if len(words) == 1:
        return values.describes(value, surely=True) and len(value) > 1
    return any(values.describes(word.strip(".,"), surely=True) for word in words if len(word) > 1)
