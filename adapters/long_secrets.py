"""Finds secrets that have spaces in them: passphrases, wallets' recovery phrases and lists of backup codes."""

import re
from collections.abc import Iterator

_WHOSE = r"(?:\ (?:for|to|on|of|at)(?:\ [\w.'\u2019@-]{1,40}){1,4}?)?"
_TOLD = rf"(?:{_WHOSE}(?:\ (?:is|are|was|were)(?:\ now)?:?|\*{{0,2}}\ ?[:=]\*{{0,2}})\s{{1,20}}|[:=])"
_NUMBERING = r"(?:(?:\d{1,2}[.)]|[-*\u2022])\ )?"

_PASSPHRASE = re.compile(
    rf"""(?ix) pass(?:word|\ ?phrase) {_TOLD} (\w{{1,20}}(?:\ \w{{1,20}}){{2,7}}?)
    (?=\ ?(?:$|[\n\r,;.!)])|\ (?:btw|lol)\b)"""
)
_PROSE = re.compile(
    r"""(?ix) ^\w+(?:ed|ing|ly)\b | \b(?: a|an|the|i|it|its|we|you|he|she|they|me|us|my|our|your|his|her|their|this|that
    | what|which|who|where|when|how|in|on|at|to|of|for|from|by|with|as|and|or|but|so|if|because|than|about|under|over
    | inside|is|are|was|be|been|has|have|not|no|never|too|very|way|quite|pretty|super|just|also|still|always|already
    | now|again|here|there|today|only|all|some\w*|any\w*|every\w*|nothing|more|less|much|same|must|should|can|will
    | case|characters?|chars|letters?|digits?|words?|symbols?|long|required|optional|string|str|text|varchar|null
    | invalid|incorrect|wrong|please|unless|until|since|after|before|without|between|via|per|see|ask|enter|use
    | password|none|else )\b"""
)
"""With one of these, the words describe the password."""

# BIP 39 has 12 to 24 words, each of three to eight letters.
_RECOVERY_PHRASE = re.compile(
    rf"""(?ix) (?:(?:seed|recovery|backup|wallet)[\ _-](?:phrase|words)|mnemonic(?:\ phrase)?) {_TOLD} ["'`\u201c]?
    ( {_NUMBERING}[a-z]{{3,8}}\b (?:,?\s{{1,4}}{_NUMBERING}[a-z]{{3,8}}\b){{11,23}} )"""
)
_CODE = r"(?:\d{4}\ \d{4}\b|(?=[a-z-]{0,30}\d)[a-z0-9][a-z0-9-]{5,60}\b)"
_BACKUP_CODES = re.compile(
    rf"""(?ix) (?:backup|recovery)[\ _-](?:codes?|key) {_TOLD}
    ( {_NUMBERING}{_CODE} (?:(?:[,;]?\s{{1,8}}(?:and\ )?|,){_NUMBERING}{_CODE}){{0,40}} )"""
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span(1) for match in _PASSPHRASE.finditer(text) if not _PROSE.search(match[1]))
    for pattern in (_RECOVERY_PHRASE, _BACKUP_CODES):
        yield from (match.span(1) for match in pattern.finditer(text))
