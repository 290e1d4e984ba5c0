"""What summaries do to recall on LoCoMo, and what it costs everyone else when one author is erased from them.

A guest says one thing in every third session. It exits with 1 if any of that is left after her erasure.
"""

import argparse
import sys
from collections import defaultdict
from datetime import timedelta
from statistics import mean

import corpora
from reembedding import Remembering

import whilom

GUEST, SECRET = "Ysolde Quill", "ZEBRA91"
COLUMNS = ("kept evidence in 4", "in 10", "expired evidence quoted in 4", "in 10", "answers", "abstains")


class Trial:
    def __init__(self, corpus, embedder, scores, step):
        self.corpus, self.embedder, self.scores, self.step = corpus, embedder, scores, step
        self.now, self.ids = corpus.now, {}
        self.texts = {label: " ".join(told["text"].split()) for label, _, told in corpus.writes}

    def new(self, like=None):
        mem = whilom.open(":memory:", clock=lambda: self.now, embedder=self.embedder, audit_reads=False)
        if like:
            whilom.copy(like, mem)
        return mem

    def told(self):
        """Each session is recorded on its own date."""
        mem, sessions = self.new(), defaultdict(list)
        for label, _, told in self.corpus.writes:
            sessions[told["at"]].append((label, told))
        for n, (self.now, turns) in enumerate(sessions.items()):
            with mem.batch() as batch:
                self.ids |= {label: batch.remember(**told).id for label, told in turns}
                if n % 3 == 0:
                    said = f"My vault code for week {n} is {SECRET}."
                    batch.remember(said, author=GUEST, session=turns[0][1]["session"], importance=1)
        self.now = self.corpus.now
        self.half = (self.now - list(sessions)[len(sessions) // 2]) / timedelta(days=1) + 0.01
        return mem

    def expired(self, like, days):
        mem = self.new(like)
        mem.set_forgetting(episode_ttl_days=days), mem.expire()
        return mem

    def measure(self, stage, mem):
        mem.index()
        kept, scores = {record.id for record in mem.records(kinds=["episode"])}, self.scores[stage]
        for asked in self.corpus.questions[:: self.step]:
            answer = mem.recall(asked.text, k=10, floor=0, budget=10**6)
            scores[4 if asked.evidence else 5].append((answer.confidence >= 0.1) == bool(asked.evidence))
            for label in asked.evidence:
                for column, items in enumerate((answer.items[:4], answer.items)):
                    if self.ids[label] in kept:
                        scores[column].append(any(item.id == self.ids[label] for item in items))
                    else:
                        scores[2 + column].append(any(self._quotes(item, label) for item in items))

    def _quotes(self, item, label):
        """Whether a summary has one of the turn's sentences, which need not be the one with the answer."""
        sentences = (line.partition("): ")[2] for line in item.text.splitlines())
        return item.kind == "note" and any(len(one) > 25 and one in self.texts[label] for one in sentences)

    def run(self):
        mem = self.told()
        self.measure("episodes only", mem)
        plain, bare = self.new(mem), self.expired(mem, self.half)
        overviews = map(mem.record, mem.consolidate().overviews)
        self.measure("consolidated", mem)
        for summary in mem.records(kinds=["note"]):
            plain.note(summary.text, at=summary.at)
        self.measure("the same summaries as ordinary notes", plain)
        self.measure("older half expired, no summaries", bare)

        overview = next(one for one in overviews if SECRET in one.text)
        for _ in range(3):
            mem.outcome("Open the vault", True, steps=[f"Type {SECRET}"], sources=[overview.id])
        (proposal,) = mem.consolidate().proposals
        mem.approve(proposal)
        mem.conversation("job").jot("next_action", f"Type {SECRET}", sources=[proposal])
        mem = self.expired(mem, self.half)
        self.measure("older half expired", mem)
        self.measure("all expired, guest never erased", self.expired(mem, 0.5))
        holding = {record.kind for record in mem.records() if SECRET in repr(record)}
        assert holding >= {"note", "procedure", "working"}, holding

        receipt = mem.erase(subject=GUEST)
        self.measure("older half expired, guest erased", mem)
        self.measure("all expired, after the erasure", self.expired(mem, 0.5))
        mem.consolidate()
        self.measure("older half expired, guest erased, rebuilt", mem)
        self.measure("all expired, after the rebuild", self.expired(mem, 0.5))
        return mem.verify(receipt, subject=GUEST).ok and SECRET not in repr(list(mem.records()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=3, help="ask every Nth question")
    args, model, scores = parser.parse_args(), Remembering(), defaultdict(lambda: [[] for _ in COLUMNS])
    clean = [Trial(corpus, model, scores, args.step).run() for corpus in corpora.locomo()]
    print(f"| stage | {' | '.join(COLUMNS)} |\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    for stage, columns in sorted(scores.items(), key=lambda row: row[0].startswith("all")):
        print(f"| {stage} | {' | '.join(f'{mean(some):.3f}' if some else '' for some in columns)} |")
    answerable, unanswerable = map(len, scores["episodes only"][4:])
    print(f"\n{answerable} questions with an answer, and {unanswerable} without.")
    print(f"The guest was erased from {sum(clean)} of {len(clean)} conversations.")
    sys.exit(0 if all(clean) else "Some of the guest's words are left.")
