"""Finds a password by its place: in a URL, a command, a statement or an element, or near the words that name it."""

import re

from whilom.adapters.detectors import values
from whilom.adapters.detectors.values import Spans

_ARGUMENT = r"""(?: "([^"\n]{1,200})" | '([^'\n]{1,200})' | ([^\s"'`|;<-][^\s"'`]{0,199}) )"""
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?(?<=\ )"
_PLACES = [
    r"://[^\s:/@]{0,200}:(?!\d+[?\#])([^\s/]{1,200})@",
    r"""\bcurl\ (?:[^\n]|(?<=\\)\n){0,300}?(?<=\ )(?:-u|--user)[ =]?["']?[^\s:]{1,200}:([^\s"']{1,200})""",
    rf"\b(?:mysql\w{{0,10}}|mariadb)(?=\ ){_SAME_COMMAND}-p(?!\d+:\d|ort\b){_ARGUMENT}",
    rf"""\b(?:(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf)\ login
    |mongo(?:sh|dump|restore)?(?=\ -|\ mongodb)|cypher-shell)(?=\ ){_SAME_COMMAND}-p[ =]?{_ARGUMENT}""",
    rf"\bsshpass\ -p\ ?{_ARGUMENT}",
    rf"\bredis-cli(?=\ ){_SAME_COMMAND}(?:-a|--pass)\ {_ARGUMENT}",
    rf"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)(?=\ ){_SAME_COMMAND}-P\ {_ARGUMENT}",
    rf"\bldap(?:search|add|modify|delete|whoami)(?=\ ){_SAME_COMMAND}-w\ {_ARGUMENT}",
    rf"(?<=\ )--(?:\w{{1,20}}-)?password\ {_ARGUMENT}(?=\ -|\ *$|[\n`\"']|\ [|&\\])",
    rf"\becho\ (?:-n\ )?{_ARGUMENT}\ ?\|[^\n]{{0,200}}(?:--password-stdin|sudo\ -S)",
    r"""(?i:\bidentified\ (?:with\ \w+\ )?by|ConvertTo-SecureString(?:\ -String)?)
    \ (?:'([^'\n]{1,200})'|"([^"\n]{1,200})")(?=;|\ -|\ [A-Z]{4}|$)""",
    rf"\b(?:htpasswd\ -\w*b\w*\ \S+\ \S+|(?<=-)(?:store|key)pass)\ {_ARGUMENT}",
    r"(?<=\ )-pass(?:in|out)?\ pass:(\S{1,200})",
    r"""\becho\ ["']?\w{1,40}:([^\s"']{1,200})["']?\ ?\|\ ?(?:sudo\ )?chpasswd""",
    r"""(?i:\bsetPassword\(|\bdefine\(\ ?["']\w{0,30}password["'],\ ?|\bkey="\w{0,30}password"\ value=)
    ["']([^"'\n]{1,200})["']""",
    r"""(?i:(?:passwort|kennwort)\ (?:auf|zu)|(?:cambié|cambiado)\ (?:mi|la)\ contraseña\ (?:a|por))
    \ ((?=\S{0,40}[A-Za-z]\d)\S{6,100}?)(?=\ ge(?:ändert|setzt)|\.?$)""",
    r"(?:\bsqlplus\ (?:-\w\ )?|\bjdbc:oracle:\w{1,10}:)\w{1,40}/([^\s@]{1,200})@",
    r"\b\w{1,40}:([^\s:]{1,200})@(?:tcp|unix)\(",
    rf"(?:\bNEO4J_AUTH(?:=|:\ )neo4j/|(?:(?m:^)|--)requirepass\ ){_ARGUMENT}",
    r"\bnet\ user\ \S{1,40}\ (\S{1,200})\ /add",
    rf"""\bsmbclient(?=\ ){_SAME_COMMAND}-U\ ?["']?[^\s%]{{1,80}}%([^\s"']{{1,200}})""",
    r"""(?:\bauth=|BasicAuth|\.login)\(["'][^"'\n]{1,80}["'],\ ?["']([^"'\n]{1,200})["']\)""",
    rf"\bname:\ \w{{0,40}}PASSWORD\s{{1,40}}value:\ {_ARGUMENT}",
    r"(?i:<\w{0,20}(?:password|passwd|passphrase)>)([^<\n]{1,200})</",
]
_PATTERNS = [re.compile(place, re.VERBOSE) for place in _PLACES]
_NAMED_AFTER = re.compile(
    r"(?i)(?<!\S)(\S{5,100}) is (?:my|the|our) (?:\w{1,20} )?password(?= ?(?:$|[\n,.;!]|(?:for|now|btw)\b))"
)
_SPOKEN_OF = re.compile(
    rf"""(?ix) (?: {values.PASSWORD} | {values.FOREIGN_PASSWORD} | \bpass | \bcred(?:ential)?s | \blog-?in
    | zugangsdaten | identifiants | credenciales ) (?![a-z_])
    (?=(?P<rest>(?:(?![.?]\s)[^\n\u3002]){{0,100}}+[!-~]{{0,40}}))"""
)
_UNMISTAKABLE = re.compile(
    r"""(?ax) (?:^|(?<=[^!-~])) (?=[!-~]*[a-z]) (?=[!-~]*\d)
    (?: (?=[!-~]*[A-Z]) [A-Za-z\d][\w-]*+ (?:[!@\#$%^&*]++[\w-]*+)++
    | [a-z\d]++ (?:[!$*]++[a-z\d]++)++ ) (?=[.,;]?(?:$|[^!-~]))"""
)
"""Letters, digits and the symbols that sites ask for, with none of the marks of code, a link or an address."""
_STATES = re.compile(r"(?i)(?:\b(?:is|it's|was|ist|lautet|est?|use|try)|[:/=\uff1a\u662f\u4e3a]) ?$")
_REFERENCE = re.compile(r"(?i:ticket|case|order|issue|ref|pr)#\w+|[\w-]+@[a-z][a-z-]{3,}\d{0,3}")
_EXAMPLE = re.compile(r"(?i)(?:my|your|db)?_?(?:pass(?:word|wd)?|pwd?)|(?:flag|option|argument)s?")


def spans(text: str) -> Spans:
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            value = match[group := match.lastindex or 1]
            if values.is_given(value) and not (_EXAMPLE.fullmatch(value) or values.describes(value, surely=True)):
                yield match.span(group)
    for match in _NAMED_AFTER.finditer(text):
        if values.is_given(match[1]) and values.is_unlike_a_word(match[1]) and not match[1].isalpha():
            yield match.span(1)
    yield from _in_the_same_sentence(text)


def _in_the_same_sentence(text: str) -> Spans:
    """Where a word can only be a password, it doesn't matter how the sentence is put."""
    for label in _SPOKEN_OF.finditer(text):
        rest, offset = label["rest"], label.start("rest")
        for word in _UNMISTAKABLE.finditer(rest):
            # "Office365!" may only end an exclamation.
            sure = re.search(r"[!$^*]\w|[@#$%^&*]!*$", word[0]) or _STATES.search(rest, 0, word.start())
            if sure and len(word[0]) >= 8 and not _REFERENCE.fullmatch(word[0]):
                yield offset + word.start(), offset + word.end()
