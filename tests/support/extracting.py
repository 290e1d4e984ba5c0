"""Extractors and policies whose answers a test chooses."""

import whilom
from whilom.adapters.extractors.local import LocalExtractor


def claim(turn, subject="I", predicate="lives_in", object="Lyon", *, op="set", **more):
    fields = {"quote": turn.text, "turns": (turn.id,)} | more
    return whilom.Candidate(op=op, subject=subject, predicate=predicate, object=object, **fields)


class Watched:
    """It notes each request and calls `meanwhile`. Then it gives the `claims` of the request, or the local ones."""

    name = "watched"

    def __init__(self, claims=None, meanwhile=None):
        self.claims, self.meanwhile, self.requests = claims, meanwhile, []

    def extract(self, request):
        self.requests.append(request)
        if self.meanwhile:
            self.meanwhile(request)
        if self.claims is None:
            return LocalExtractor().extract(request)
        return whilom.Extraction(candidates=tuple(self.claims(request)))

    def once(self, action):
        """Does `action` while the next call is under way."""

        def meanwhile(request):
            self.meanwhile = None
            action()

        self.meanwhile = meanwhile


def down(request):
    raise ConnectionError(f"no route for {request.turns[0].text} with the key hunter2")


class Ruled:
    """It notes each proposal, and decides by `rule`, or as the default policy does."""

    def __init__(self, rule=None):
        self.rule, self.proposals = rule, []

    def decide(self, proposal):
        self.proposals.append(proposal)
        return (self.rule or whilom.DefaultPolicy().decide)(proposal)


def always(action, *, targeted=False):
    def rule(proposal):
        targets = tuple(record.id for record in proposal.related) if targeted else ()
        return whilom.Decision(action=action, reason="By rule.", targets=targets)

    return rule


def say(mem, text, at="2024-06-01", author="Priya", extract=True, **told):
    return mem.remember(text, author=author, at=at, extract=extract, **told)


def actions(turn):
    return [verdict.action for verdict in turn.extraction.verdicts]
