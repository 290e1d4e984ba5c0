"""Cuts a turn into sentences and clauses, and finds those that it asserts. Each pass is linear in its length."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from whilom.adapters.extractors.lexicon import listed


class Word(NamedTuple):
    text: str
    """In lower case, and written out if it was contracted."""
    written: str
    start: int
    end: int

    @property
    def capital(self) -> bool:
        return self.written[:1].isupper() and self.text != "i"


Words = Sequence[Word]

_LONGEST_SENTENCE = 1_000
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z) | `[^`\n]*` | ^[ \t]*>[^\n]* | (?<!\w)"[^"]*(?:"|\Z) | \u201c[^\u201d]*(?:\u201d|\Z)
    | \u00ab[^\u00bb]*(?:\u00bb|\Z)
    | (?<!\w)['\u2018](?=[^\W\d])(?:[^'\u2018\u2019]++|(?<=\w)['\u2019](?=\w))*+['\u2019](?!\w)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SHORT_FORMS = "".join(rf"(?<!\b{form})" for form in ("st", "mt", "dr", "mr", "ms", "mrs", "e\\.g", "i\\.e"))
_STOP = re.compile(rf"(?<![.!?])(?:{_SHORT_FORMS}\.|[!?])[.!?]*+(?!\w)|\n", re.IGNORECASE)
_ABBREVIATED = re.compile(r"\b(?:[A-Z]|Sr|Jr|Inc|Ltd|Corp|Co|Prof)$")
_NEW_SENTENCE = re.compile(r"\s*$|\s*\n|\s+(?:i|I|We|My|Our|He|She|They|It|The|This|That|But|And|So|If|You|Please)\b")
_TOKEN = re.compile(r"\b(?i:st|mt|dr|mrs?|ms)\.|[\w\u0300-\u036f]+(?:['\u2019&.+/@-][\w\u0300-\u036f]+)*[+#]*|\S")
_LOST_APOSTROPHE = re.compile(
    r"(?:(?<=\bi) (?=(?:m|ve|ll|d)\b)|(?<=[a-z]n) (?=t\b(?![- ]shirt))|(?<=[a-z]{3})(?<!model) (?=s\b))(?!\w+[-'./]\w)"
)
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "d": "would", "ll": "will"}
_SPELLINGS = {
    "im": "i am",
    "ive": "i have",
    "cannot": "can not",
    "can't": "can not",
    "cant": "can not",
    "won't": "will not",
    "wont": "will not",
    "ain't": "am not",
    "favourite": "favorite",
    "fav": "favorite",
    "fave": "favorite",
    "colour": "color",
    "colours": "colors",
    "luv": "love",
    "name's": "name is",
    **{
        f"{verb}n{mark}t": f"{verb} not"
        for verb in listed("do does did is are was were have has")
        for mark in ("'", "")
    },
    **{f"{verb}n{mark}t": f"{verb} not" for verb in listed("would could should had") for mark in ("'", "")},
}

_FRAME = re.compile(
    r"\b(?:imagine|pretend|suppose|supposing|hypothetical(?:ly)?|role-? ?play\w*|in character|act as|let'?s say"
    r"|translate|proofread|rephrase|rewrite|paraphrase|for example|for instance|dreamt|dreamed|had a dream|lyrics"
    r"|write (?:me )?an? |(?:in|for) (?:the|my|this|our) (?:game|story|novel|dream|play|script|campaign)"
    r"|forwarded message|repeat after|how (?:do|would) (?:you|i) say"
    r"|(?:fix|check|correct) (?:the|my) (?:grammar|spelling)"
    r"|(?:this|these|the following|my) (?:sentences?|paragraph|essay)|summari[sz]e (?:this|the following)"
    r"|(?:here|this|below)(?:'s| is) (?:the|an?|his|her|their|what) (?:\w+ )?(?:e-?mail|message|letter|text|reply|post"
    r"|review|bio|transcript|wrote|said|sent)|(?:got|received) this)",
    re.IGNORECASE,
)
"""What follows one of these in a turn is not the speaker's own word."""
_JOKE = re.compile(r"\b(?:just kidding|only joking|just joking|jk|that(?:'s| is| was) a lie|i lied)\b|\s/s\b", re.I)
_RETRACTION = re.compile(
    r"\W*(?:(?:oh|ok|okay|no|nah|well|sorry|actually|wait|haha|lol)\W+)*"
    r"(?:(?:i was |i'm )?(?:just |only )?(?:kidding|joking)|jk|that(?:'s| is| was) a (?:lie|joke)|i lied|scratch that"
    r"|i made (?:that|it) up|i take (?:that|it) back|forget i said that)(?:\s*[.,;!\u2014-]|\W*$)",
    re.IGNORECASE,
)
"""A turn that opens with one of these takes back its speaker's last."""
_TAKEN_BACK = re.compile(
    r"\b(?:(?:actually,? no|no,? wait|wait,? no)(?! *\w)|no,? wait(?= i )|scratch that"
    r"|(?:ignore that|never ?mind|not any ?(?:more|longer)|not really|actually,? i (?:do ?n.t|am not)|i.m not)\W*$"
    r"|that(?:'s| is| was) (?:wrong|not (?:true|right)|my old)|i (?:did|was|used to)(?: until|\W*$)|still (?:do|am)\W*$"
    r"|(?:but|and|then) (?:i |we |have |then |since ){0,3}"
    r"(?:returned|sold|left|quit|divorced|separated|moved (?:back|away|out)|came back)"
    r"(?: it| them| again)?(?: \S+ \S+ later| soon after| since|\W*$))",
    re.IGNORECASE,
)
"""What comes just before one of these is no longer so, or never was."""
_OUTDONE = re.compile(r"\W{1,4}i (?:love|adore) (?:it|them)\b", re.IGNORECASE)
"""After "I don't like tea", this says that "like" was too weak."""
_OWN_HEADINGS = listed("me myself update news fyi btw correction ps note reminder background context edit fact facts")
DOUBTS = re.compile(
    r"\b(?:if|unless|whether|maybe|perhaps|probably|possibly|supposedly|apparently|allegedly|assuming|according to"
    r"|i (?:think|guess|believe|suppose|wish)|not (?:sure|true|really(?! (?:like|enjoy) ))|kinda|sorta|yeah right"
    r"|(?:kind|sort) of (?:like|love|live|work|hate)|in (?:theory|spirit|my dreams|my head|my mind)|on paper"
    r"|^only (?:with|in|on|at|when|from)|or (?:not|so)|(?:he|she|they) (?:said|says?|wrote)|said (?:no one|nobody)"
    r"|(?:is|was) (?:false|untrue|a lie|what)|not(?= $)) "
)
"""Anywhere in a sentence, these put all of it in doubt."""
_REPORTS = listed("""
    say says said saying tell tells told claim claims claimed think thinks thought believe believes heard wrote writes
    asked asks assume assumes lie lied false untrue rumor rumour
""")
_UNREAL = _REPORTS | listed("wish hope hoping hopefully would could might should will someday")
"""From the clause with one of these on, a sentence reports or wishes."""
_SETTINGS = listed("when whenever once while after before until sometimes say")
ASKING = re.compile(
    r"(?:what|where|which|who|why|how|any|(?:can|could|would|will|do|does|did|is|are|should) (?:you|i|we|there))\b"
)
_JOINTS = listed(", ; : - \u2013 \u2014 ( ) and but so because since although though then plus &")
_TURNS = listed("; but because although")
"""These never join the items of a list."""
_SUBJECTS = listed("i we my our he she they it you")
VERBS = listed("""
    am is are was were have has had do does did live lives lived work works worked moved relocated joined left quit
    started got own owns drive drives like likes love loves enjoy enjoys hate hates dislike study studies attend
    graduated grew bought sold adopted became upgraded downgraded switched cancelled canceled used no now also
    currently still never can will would want hope play prefer
""")


class Clause(NamedTuple):
    words: Words
    sentence: tuple[int, int]
    joint: str
    """The word that joins it to the clause before."""


class Sentence(NamedTuple):
    words: Words
    """A quotation is one word."""
    clauses: list[Clause]
    """Those that nothing takes back."""
    sure: list[Clause]
    """Those of them that the rules may read: no question, condition, hedge or report."""
    following: str
    """How the next sentence opens."""
    own: bool
    """Its "I" is the speaker, since no heading has brought in what may be someone else's words."""

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].start, self.words[-1].end


def spoken(text: str) -> Iterator[Sentence]:
    """The sentences of a turn, without quotations, jokes, or what it reports or asks to have imagined."""
    if opening := retraction(text):
        text = " " * opening + text[opening:]
    if _JOKE.search(text):
        return
    masked = _QUOTED.sub(lambda found: '"'.ljust(len(found[0]) - 1) + _closing(found[0]), text)
    masked = _LOST_APOSTROPHE.sub("'", masked)
    own = True
    for (start, end), following in pairwise(chain(_sentences(masked), [(0, 0)])):
        if _FRAME.search(masked, start, end):
            return
        if end - start > _LONGEST_SENTENCE or not (words := list(_words(masked, start, end))):
            continue
        heading = next((at for at, word in enumerate(words) if word.text == ":" and _heads(words, at)), None)
        sure = _sure(list(_clauses(words[:heading])), "?" in masked[start:end]) if own else []
        reports = heading is not None and any(map(is_report, words[:heading]))
        clauses = list(_clauses(words[:heading] if reports else words))
        own = own and heading is None
        clauses, sure = (each and _standing(each, masked, following) for each in (clauses, sure))
        yield Sentence(words, clauses, sure, masked[following[0] : min(following[1], following[0] + 80)], own)
        if reports:
            return


def words_of(text: str) -> Words:
    return list(_words(text, 0, len(text)))


def last_sentences(text: str) -> list[str]:
    """The end of a turn, which the next may answer or refer to."""
    text = text[-_LONGEST_SENTENCE:]
    return [found for span in _sentences(text) if (found := text[slice(*span)].strip())][-3:]


def retraction(text: str) -> int:
    """The length of the "just kidding" or the like that a turn opens with."""
    return found.end() if (found := _RETRACTION.match(text[:200])) else 0


def _standing(clauses: list[Clause], text: str, following: tuple[int, int]) -> list[Clause]:
    """Those that neither the rest of their sentence nor the opening of the next takes back."""
    later = _TAKEN_BACK.search(text, following[0], min(following[1], following[0] + _LONGEST_SENTENCE))
    if later and later.start() - following[0] <= len(" Oh, sorry, "):
        return []
    taken = max((found.end() for found in _TAKEN_BACK.finditer(text, *clauses[0].sentence)), default=0)
    return [clause for clause in clauses if clause.words[0].start >= taken and not _is_outdone(clause.words, text)]


def _is_outdone(words: Words, text: str) -> bool:
    denial = re.search(r" not (just |merely )?(?:like|enjoy) ", spelt(words))
    return bool(denial and (denial[1] or _OUTDONE.match(text, words[-1].end)))


def spelt(words: Words) -> str:
    """Joins words into the text that patterns match.

    Each word is followed by a space, so that a pattern can end on one.
    """
    return "".join(f"{word.text} " for word in words)


def _closing(quoted: str) -> str:
    return "" if len(quoted) == 1 else "." if quoted[-2] in ".!?" else " "


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _STOP.finditer(text):
        if stop[0] == "." and _is_abbreviation(text, stop.start()):
            continue
        if stop[0] != "\n" or not _wrapped(text[max(start, stop.start() - 12) : stop.start()]):
            yield start, stop.end()
            start = stop.end()
    yield start, len(text)


def _is_abbreviation(text: str, at: int) -> bool:
    """Whether a full stop is inside a sentence, as in "John F. Kennedy" and "Acme Inc. moved"."""
    return bool(_ABBREVIATED.search(text, max(at - 6, 0), at) and not _NEW_SENTENCE.match(text, at + 1))


def _wrapped(line_end: str) -> bool:
    last = "".join(line_end.lower().split()[-1:])
    return last in _UNREAL or last in ("if", "that", "and", "unless", "whether") or last.endswith(",")


def _heads(words: Words, at: int) -> bool:
    """Whether a colon brings in someone else's words, as in "Tom wrote:" or a pasted chat."""
    if at == 0 or words[at - 1].text.isdigit() or words[at - 1].text in _OWN_HEADINGS:
        return False
    return at + 1 == len(words) or words[at + 1].text not in ("/", ")", "(", "-", "d", "p")


def _words(text: str, start: int, end: int) -> Iterator[Word]:
    for token in _TOKEN.finditer(text, start, end):
        word = token[0].lower().replace("\u2019", "'")
        stem, _, ending = word.partition("'")
        full = _SPELLINGS.get(word) or (f"{stem} {_ENDINGS[ending]}" if ending in _ENDINGS else word)
        for part in full.split():
            yield Word(part, part if " " in full else token[0], *token.span())


def _clauses(words: Words) -> Iterator[Clause]:
    first, joint = 0, ""
    for at, word in enumerate(words):
        if word.text in _JOINTS and (word.text in _TURNS or _opens(words[at + 1 : at + 4])):
            if body := _trimmed(words[first:at]):
                yield Clause(body, (words[0].start, words[-1].end), joint)
            first, joint = at + 1, word.text
    if body := _trimmed(words[first:]):
        yield Clause(body, (words[0].start, words[-1].end), joint)


def _opens(words: Words) -> bool:
    if not words:
        return False
    # In "I work for Ernst & Young now", nothing is said of Young.
    trails = re.fullmatch(r"now (?:\W )?", spelt(words[1:3]))
    named = words[0].capital and any(word.text in VERBS for word in words[1:2]) and not trails
    return words[0].text in _SUBJECTS or words[0].text in VERBS or named or bool(ASKING.match(spelt(words)))


def _trimmed(words: Words) -> Words:
    last = len(words)
    while last and (words[last - 1].text in _JOINTS or words[last - 1].text in ".!?"):
        last -= 1
    return words[:last]


def _sure(clauses: list[Clause], question: bool) -> list[Clause]:
    asking = (at for at, clause in enumerate(clauses) if len(clause.words) > 2 and ASKING.match(spelt(clause.words)))
    clauses = clauses[: next(asking, 0 if question else len(clauses))]
    if any(DOUBTS.search(spelt(clause.words)) for clause in clauses):
        return []
    if clauses and re.fullmatch(r"(?:\S+ ){1,3}(?:said|says|wrote|thinks|claims) ", spelt(clauses[-1].words)):
        return []
    for at, clause in enumerate(clauses):
        if clause.words[0].text in _SETTINGS or any(_unreal(word) for word in clause.words):
            return clauses[:at]
    return clauses


def _unreal(word: Word) -> bool:
    return word.text in _UNREAL and not (word.capital and word.text in ("will", "hope"))


def is_report(word: Word) -> bool:
    return word.text in _REPORTS
