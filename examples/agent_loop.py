"""An agent's whole loop, with no API key: message, recall, prompt, write, update, forget.

    python examples/agent_loop.py

The first recall downloads a 90 MB embedding model. `reply` stands where your language model goes.
"""

import sys

import whilom

USER = "Priya Nair"


def reply(prompt: str, recall: whilom.Recall) -> str:
    """Send `prompt` to your model here. This one reads out the best memory."""
    return f"I remember: {recall.items[0].text}." if recall.items else "I have nothing on that."


def turn(mem: whilom.Memory, message: str, at: str) -> None:
    print(f"\n{USER}: {message}")

    if message.endswith("?"):
        recall = mem.recall(f"{USER} asks: {message}", kinds=["fact"], k=2, budget=300)
        prompt = f"{recall.prompt}\n\n{USER}: {message}".strip()
        print("  | " + prompt.replace("\n", "\n  | "))
        print(f"Agent: {reply(prompt, recall)}")

    told = mem.remember(message, author=USER, at=at, session="chat-1", extract=True)
    for verdict in told.extraction.verdicts:
        if claim := verdict.candidate:
            print(f"  {verdict.action} {claim.predicate} {claim.object}: {verdict.reason}")
    for error in told.extraction.errors:
        print(f"  Stored, and queued for `whilom work`. {error}", file=sys.stderr)


def main() -> None:
    with whilom.open(":memory:") as memory:
        mem = memory.scoped(user="u-17")
        turn(mem, "I live in Paris. I work at Acme.", at="2023-01-05")
        turn(mem, "Where do I live?", at="2023-02-01")

        turn(mem, "I moved to Lyon last March. I left Acme.", at="2024-06-01")
        turn(mem, "Where do I live?", at="2024-06-02")
        print("\nHistory:")
        for fact in mem.history(USER, "lives_in"):
            until = f"{fact.valid_to:%Y-%m-%d}" if fact.valid_to else "now"
            print(f"  {fact.object} from {fact.valid_from:%Y-%m-%d} to {until}: {mem.why(fact).sources[0].text!r}")

        receipt = memory.erase(subject=USER)
        print(f"\nErased {len(receipt.records)} records. Verified: {memory.verify(receipt, subject=USER).ok}")
        turn(mem, "Where do I live?", at="2024-06-03")


if __name__ == "__main__":
    try:
        main()
    except whilom.WhilomError as error:
        sys.exit(str(error))
