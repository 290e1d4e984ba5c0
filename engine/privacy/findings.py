"""What one record is to a subject: theirs, a sure mention of them, a possible one, or nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from whilom.engine.model import audiences, blobs, names, scopes, turns, values, words
from whilom.engine.model.kinds import PROSE_KINDS, SESSION_ITEM, TOOL_RESULTS
from whilom.engine.model.passages import PASSAGE
from whilom.engine.model.records import Record
from whilom.engine.privacy import cuts, mentions, stubs
from whilom.engine.privacy import forms as folding
from whilom.engine.privacy.accounts import listed_users
from whilom.engine.privacy.cuts import WHOLE, Spans
from whilom.engine.privacy.forms import Form, Forms
from whilom.engine.privacy.mentions import Doubt, Hit
from whilom.engine.privacy.pieces import Pieces, Span

Reason = Literal["selected", "author", "about", "claim", "scope", "source", "mention", "derived", "earlier", Doubt]

_NAME_AND_ADDRESS = re.compile(r'"?([^"<]*?)"? *<([^<>]+)>')
# A text that is filed under someone's name is likely to be about them.
_TITLE_FIELDS = ("origin", "session", "uri", "about")


class Finding(NamedTuple):
    reason: Reason | None = None
    """Why the record is theirs or, with `sure`, why some of it goes."""
    sure: Spans = {}  # noqa: RUF012 - never changed
    doubt: Doubt | None = None
    possible: Spans = {}  # noqa: RUF012
    via: str | None = None
    owned: bool = False
    """Its scope is the subject's own."""

    @property
    def theirs(self) -> bool:
        return self.reason is not None and not self.sure

    def __bool__(self) -> bool:
        return bool(self.reason or self.doubt)

    def and_also(self, other: "Finding") -> "Finding":
        if self.theirs or other.theirs:
            return self if self.theirs else other
        sure, possible = cuts.combined(self.sure, other.sure), cuts.combined(self.possible, other.possible)
        left = {field: list(set(some).difference(sure.get(field, ()))) for field, some in possible.items()}
        possible = {} if cuts.is_whole(sure) else cuts.combined(left)
        doubt = (self.doubt or other.doubt) if possible else None
        return Finding(self.reason or other.reason, sure, doubt, possible, self.via or other.via)


def examine(stored: Record, forms: Forms, *, with_mentions: bool = True) -> Finding:
    examination = _Examination(words.whole(stored), forms)
    if reason := examination.ownership():
        return Finding(reason, owned=owns(stored.scope, forms))
    return examination.mentions() if with_mentions and stored.kind != "restriction" else Finding()


class Examiner:
    """Examines records, and remembers its findings for as long as the subject's forms stay the same."""

    def __init__(self) -> None:
        self._asked: object = None
        self._findings: dict[Record, Finding] = {}

    def each(self, records: Iterable[Record], forms: Forms, *, with_mentions: bool) -> Iterator[tuple[Record, Finding]]:
        if (asked := (vars(forms), with_mentions)) != self._asked:
            self._asked, self._findings = asked, {}
        for record in records:
            if record not in self._findings:
                self._findings[record] = examine(record, forms, with_mentions=with_mentions)
            yield record, self._findings[record]


def owns(scope: str, forms: Forms) -> bool:
    labels = scopes.decode(scope)
    if not forms.labels.isdisjoint(labels.items()):
        return True
    if "user" in labels:
        return forms.get(f"u:{labels['user']}", scope) is not None
    return scope not in forms.disowned and any(_is_their_label(*label, scope, forms) for label in labels.items())


def _is_their_label(label: str, value: str, scope: str, forms: Forms) -> bool:
    if folding.is_namespace(label) and not value.isdigit() and forms.get(f"u:{value}", scope):
        return True
    form = forms.of_whole(value, scope)
    return form is not None and form.sure and form.kind in ("contact", "id", "full")


class _Examination:
    def __init__(self, record: Record, forms: Forms) -> None:
        self._record, self._forms, self._scope = record, forms, record.scope
        self._user = scopes.decode(record.scope).get("user")
        self._sure: dict[str, list[Span]] = defaultdict(list)
        self._possible: dict[str, list[Span]] = defaultdict(list)
        self._doubts: list[Doubt] = []

    def ownership(self) -> Reason | None:
        record = self._record
        if record.kind == "restriction" and (users := listed_users(record)):
            return "about" if any(self._forms.get(f"u:{user}", self._scope) for user in users) else None
        # A declaration names its entity types, and a whole schema isn't the data of someone who is called as one is.
        if record.kind != "declaration" and self._is_about_them():
            return "claim" if stubs.former_kind(record) == "claim" else "about"
        author = None if self._user in self._forms.possible_namesakes else self._author()
        if author and author.sure and author.kind != "part" and not self._is_unlike(record.author or "", author):
            return "author"
        reader = self._whole(audiences.person(record)) if audiences.person(record) and not record.author else None
        is_private_to_them = reader and reader.sure and reader.kind != "part"
        return "scope" if is_private_to_them or owns(self._scope, self._forms) else None

    def _is_about_them(self) -> bool:
        record, own = self._record, stubs.named(self._record)
        named = [name for key, name in record.names().items() if key in own and key.startswith(names.ENTITY)]
        theirs = [name for name in named if self._is_them(name)]
        # Where someone else's turn, or a note about several people, names them, only those sentences go.
        shared = (record.kind == "episode" and turns.speaker(record)) or (
            len(theirs) < len(named) and record.kind in PROSE_KINDS
        )
        return bool(theirs) and not (shared and mentions.hits(record.text or "", self._scope, self._forms))

    def _is_them(self, name: str) -> bool:
        if not (form := self._whole(name)) or self._is_unlike(name, form):
            return False
        if form.kind == "contact" and self._record.kind == "claim" and name != self._record.subject:
            return False
        private = folding.is_anothers(self._scope, form.home) and not owns(self._scope, self._forms)
        return not private and form.sure and form.kind != "part"

    def _is_unlike(self, name: str, form: Form) -> bool:
        """Kim Lee need not be Lee Kim, though "Lee, Kim" is."""
        return form.kind == "reversed" and "," not in name and not folding.is_unspaced(name)

    def _whole(self, name: str) -> Form | None:
        """In a namesake's scope, the name is that user's own."""
        form = self._forms.of_whole(name, self._scope)
        is_the_users = self._user in self._forms.namesakes or (
            self._user is not None and folding.name_key(self._user) == folding.name_key(name)
        )
        return None if form and is_the_users and not owns(self._scope, self._forms) else form

    def _author(self) -> Form | None:
        author = self._record.author or ""
        both = _NAME_AND_ADDRESS.fullmatch(author)
        called = [
            *((both[2], both[1]) if both else (author,)),
            *(listed_users(self._record) if self._record.kind == "episode" else ()),
        ]
        found = [self._whole(name) for name in called if name]
        return next((form for form in found if form and form.sure), None) or next(filter(None, found), None)

    def mentions(self) -> Finding:
        record = self._record
        for field in cuts.PROSE:
            self._read_prose(field)
        self._read_author()
        if record.subject:
            self._read_name(record.subject, WHOLE)
        for at, name in enumerate(record.about):
            self._read_name(name, {"about": [(at, at + 1)]})
        for field in cuts.LABELS[1:]:
            text = getattr(record, field)
            if text and not (field == "key" and text.startswith(words.IMPORTED)):
                for hit in self._hits(Pieces(text)):
                    self._note({field: [(0, len(text))]}, hit.doubt)
        if self._is_filed_under_them():
            self._note(cuts.all_of(record) if record.kind != "stub" else {}, "context")
        sure, possible = (self._as_spans(spans) for spans in (self._sure, self._possible))
        doubted = Finding(doubt=self._doubts[0], possible=possible) if possible else Finding()
        return (Finding("mention", sure) if sure else Finding()).and_also(doubted)

    def _is_filed_under_them(self) -> bool:
        """So is a tool's result whose arguments name them, and a passage whose title or headings do."""
        if self._record.kind == "version":
            return False
        found = self._sure.keys() | self._possible.keys()
        is_a_result = self._record.kind == "working" and self._record.op in TOOL_RESULTS
        titles = (*_TITLE_FIELDS, "metadata") if self._record.op == PASSAGE else _TITLE_FIELDS
        return not self._sure.keys().isdisjoint(titles) or "about" in found or (is_a_result and "metadata" in found)

    def _as_spans(self, found: dict[str, list[Span]]) -> Spans:
        """An alias has no parts, and a document whose own name is cut can't be found again."""
        has_no_parts = (self._record.kind == "alias" and found) or (
            cuts.is_document(self._record) and "metadata" in found
        )
        return WHOLE if has_no_parts else cuts.combined(found)

    def _note(self, spans: Spans, doubt: Doubt | None) -> None:
        for field, some in spans.items():
            (self._possible if doubt else self._sure)[field] += some
        self._doubts += [doubt] if doubt else []

    def _read_author(self) -> None:
        author = self._record.author
        if not author or folding.name_key(author) in self._forms.other_people:
            return
        if form := self._author():
            if form.kind != "part" or not self._user:
                self._note(WHOLE, mentions.doubt_of(form, scopes.SHARED) or "shared")
        elif self._user not in self._forms.namesakes and self._has_the_full_name(author):
            self._note(WHOLE, "longer_name")

    def _has_the_full_name(self, text: str) -> bool:
        return any(hit.doubt not in ("one_word", "name_part") for hit in mentions.hits(text, self._scope, self._forms))

    def _read_name(self, name: str, spans: Spans) -> None:
        if form := self._whole(name):
            if form.kind != "part" or not (self._user and name == self._record.author):
                self._note(spans, self._doubt_of_whole(name, form))
        elif not self._forms.of_whole(name, self._scope):
            for hit in self._hits(Pieces(name)):
                self._note(spans, hit.doubt)

    def _doubt_of_whole(self, name: str, form: Form) -> Doubt | None:
        return mentions.doubt_of(form, self._scope) or ("shared" if self._is_unlike(name, form) else None)

    def _read_prose(self, field: str) -> None:
        if not (text := cuts.prose(self._record, field)):
            return
        is_an_entity = field in ("object", "replacing") and values.is_entity(getattr(self._record, field))
        if is_an_entity and self._forms.of_whole(text, self._scope):
            self._read_name(text, {field: [(0, len(text))]})
            return
        pieces, naming = Pieces(text), list[Span]()
        for hit in self._hits(pieces):
            around = pieces.around(hit.start, hit.end)
            self._note({field: around}, hit.doubt)
            naming += around[-1:] if hit.doubt in (None, "private_scope") else []
        if naming and (more := pieces.continuing(naming)):
            is_its_sender = field == "metadata" and self._record.op != SESSION_ITEM
            self._note(cuts.all_of(self._record) if is_its_sender else {field: more}, "context")

    def _hits(self, pieces: Pieces) -> list[Hit]:
        if not self._forms.may_be_in(pieces.readable) and not self._forms.may_be_in(pieces.text):
            return []
        # A backslash in plain text, as in a Windows path, may be no escape.
        readings = {pieces.readable} if pieces.is_json else {pieces.readable, pieces.text}
        return [
            Hit(start + hit.start, start + hit.end, hit.doubt)
            for text in readings
            for low, high in pieces.regions
            for start, end in ((low + first, low + last) for first, last in blobs.between(pieces.text[low:high]))
            for hit in mentions.hits(text[start:end], self._scope, self._forms)
        ]
