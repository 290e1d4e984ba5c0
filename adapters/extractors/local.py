"""The extractor that needs no key. Rules read what they are sure of, and two small models read the rest."""

import re
from collections.abc import Callable, Iterable, Iterator

from whilom.adapters.extractors import matching, senses, sentences, vocabulary
from whilom.adapters.extractors.kinds import Kinds, Nearest
from whilom.adapters.extractors.known import Held, Known
from whilom.adapters.extractors.matching import Matching
from whilom.adapters.extractors.reading import restating, stance
from whilom.adapters.extractors.reading.declared import Declared
from whilom.adapters.extractors.reading.mentions import Names
from whilom.adapters.extractors.reading.passages import Found, Passage, Reader
from whilom.adapters.extractors.reading.personal import Personal
from whilom.adapters.extractors.reading.plain import Plain
from whilom.engine.model import limits, names
from whilom.engine.model.errors import ModelError
from whilom.engine.ports.extractor import SPEAKER, Candidate, Extraction, ExtractionRequest, Turn
from whilom.engine.schema.starters import starter

_MACHINES = ("assistant", "ai", "model", "system", "developer")
_READ_PLAINLY = ("name", "allergic_to", "reports_to")
"""The starter's predicates that no rule has, and whose own words have no other sense."""
_LOOK_BACK = 3


class LocalExtractor:
    """`reader` loads the models. If it raises ModelError, the extraction is `unfinished`."""

    name = "local"

    def __init__(self, nearest: Nearest | None = None, reader: Callable[[], Reader] | None = None) -> None:
        self._nearest, self._reader = nearest, reader

    def extract(self, request: ExtractionRequest) -> Extraction:
        reader, notes = None, []
        try:
            reader = self._reader() if self._reader else None
        except ModelError as error:
            notes.append(f"Only plain statements were read, and the turns stay queued for `whilom work`. {error}")
        candidates = _without_denied(request, list(_Reading(request, Kinds(self._nearest), reader).candidates()))
        named = (name for each in candidates for name in (each.subject, each.object) if isinstance(name, str))
        entities = tuple(dict.fromkeys(name for name in named if name != SPEAKER))
        return Extraction(candidates=candidates, entities=entities, notes=tuple(notes), unfinished=bool(notes))


class _Reading:
    """One request, read in order, since a sentence may lean on those before it."""

    def __init__(self, request: ExtractionRequest, kinds: Kinds, reader: Reader | None) -> None:
        self._request, self._kinds = request, kinds
        self._known, self._names = Known(request), Names(request, reader)
        held = ((declared.predicate, fact) for declared in request.schema for fact in self._names.held(declared))
        self._said = {_gist(subject, predicate, value) for predicate, (_, subject, value) in held}
        usual = set(starter("person"))
        personal = [declared for declared in request.schema if declared in usual]
        own = [declared for declared in request.schema if declared not in usual]
        self._plain = Plain([*own, *(each for each in personal if each.predicate in _READ_PLAINLY)], self._names)
        self._declared = reader and Declared(own, reader, self._names)
        self._personal = reader and Personal(personal, reader, self._names, kinds)

    def candidates(self) -> Iterator[Candidate]:
        request, before = self._request, None
        facts = ((position, request.facts[position]) for position in request.just_said)
        last = [(fact.subject, Held(fact.object, fact.predicate, at, since=fact.valid_from)) for at, fact in facts]
        own = {turn.id for turn in request.turns}
        for turn in sorted([*request.earlier, *request.turns], key=lambda turn: turn.position):
            if turn.id in own and (turn.role or "").lower() not in _MACHINES:
                found = matching.settled(list(self._turn(turn, before)))
                yield from found or matching.taken_back(turn, last)
                last = [(each.subject, matching.held_by(each, turn)) for each in found if each.op != "end"]
            before = turn

    def _turn(self, turn: Turn, previous: Turn | None) -> Iterator[Candidate]:
        before = sentences.last_sentences(previous.text) if previous else [f"{title}." for title in turn.headings[:1]]
        same_speaker = previous is not None and (previous.author, previous.role) == (turn.author, turn.role)
        present = [each.author for each in (turn, previous) if each and each.author]
        lead, own = previous.text if previous else "", len(before) * same_speaker
        for sentence in sentences.spoken(turn.text):
            passage = Passage(turn.text, sentence, turn.at, tuple(before))
            quote, restated = passage.written(sentence.words), None
            if sentence.own and sentence.clauses:
                answer = restating.as_answer(passage, before[-1]) if before and not own else None
                restated = answer or restating.with_names(passage, self._names, present, own)
            for each in sentences.spoken(restated or ""):
                again = Passage(restated or "", each._replace(following=sentence.following), turn.at, tuple(before))
                found = self._sentence(again, turn.model_copy(update={"text": restated}), lead)
                yield from (claim.model_copy(update={"quote": quote}) for claim in found)
            if not restated:
                yield from self._sentence(passage, turn, lead)
            before, own = [*before, restated or quote][-_LOOK_BACK:], own + 1

    def _sentence(self, passage: Passage, turn: Turn, lead: str) -> list[Candidate]:
        """What is declared comes first, then the rules, then the model's reading of the starter."""
        found = self._plain.read(passage) or (self._declared.read(passage, turn.author) if self._declared else [])
        found = [each for each in found if each.op != "end" or self._may_end(each, passage, turn)]
        claims = [claim for each in found for claim in self._claims(each, passage, turn)]
        taken = [part for each in found for part in (each.subject, each.object) if part != SPEAKER]
        ruled = Matching(turn, lead, self._known, self._kinds).candidates(passage.sentence)
        claims += [claim for claim in ruled if claim.subject not in taken and not _is_among(claim.object, taken)]
        settled = {vocabulary.own_name(claim.predicate) or claim.predicate for claim in claims}
        for each in self._personal.read(passage, turn.author or "", settled) if self._personal else ():
            if not senses.is_meant(each.predicate, each.object, passage.sentence, self._kinds):
                continue
            if (each.subject == SPEAKER or each.subject not in taken) and not _is_among(
                each.object, [*taken, *(claim.object for claim in claims)]
            ):
                claims += self._claims(each, passage, turn)
        return claims

    def _may_end(self, found: Found, passage: Passage, turn: Turn) -> bool:
        """A bare denial, such as "I'm not allergic to cats", is worth storing only against a fact."""
        said = _gist(turn.author if found.subject == SPEAKER else found.subject, found.predicate, found.object)
        return said in self._said or bool(stance.ENDED.search(sentences.spelt(passage.words)))

    def _claims(self, found: Found, passage: Passage, turn: Turn) -> Iterator[Candidate]:
        if max(len(str(found.object)), len(found.subject)) > limits.LABEL_CHARS:
            return
        who = (turn.author or SPEAKER) if found.subject == SPEAKER else found.subject
        self._said.add(_gist(who, found.predicate, found.object))
        meaning = self._request.schema.meaning(found.predicate)
        is_declared = meaning and meaning.declaration in self._request.declared
        if not is_declared:
            found = found._replace(predicate=self._known.spelling(who, found.predicate))
        yield Candidate(
            **found._asdict(),
            time=meaning.declaration.time if meaning else "state",
            importance=vocabulary.importance(found.predicate),
            quote=passage.written(passage.words),
            turns=(turn.id,),
        )


def _without_denied(request: ExtractionRequest, claims: list[Candidate]) -> tuple[Candidate, ...]:
    """What has no start can't end: one who "wasn't born in Leeds" never was."""
    stated: dict[object, int] = {}
    for number, claim in enumerate(claims):
        meaning, fact = request.schema.meaning(claim.predicate), (claim.subject, claim.predicate, claim.object)
        if not meaning or meaning.declaration.time != "always":
            continue
        if claim.op != "end":
            stated[fact] = number
        elif claim.facts:
            claims[number] = claim.model_copy(update={"op": "retract", "valid_from": None})
        elif (first := stated.pop(fact, None)) is not None:
            claims[first] = claims[first].model_copy(update={"valid_from": claim.valid_from})
    return tuple(claims)


def _gist(*parts: object) -> tuple[str, ...]:
    return tuple(names.fold(str(part)) for part in parts)


def _is_among(value: object, taken: Iterable[object]) -> bool:
    """Whether its words have already given a claim."""
    own = _words(value)
    return any(own <= words or words <= own for words in map(_words, taken))


def _words(value: object) -> set[str]:
    return set(re.findall(r"\w+", names.fold(str(value))))
