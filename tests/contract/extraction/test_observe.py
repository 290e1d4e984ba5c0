"""A chat loop's messages are stored once, whatever the loop does with its list, and stay erased."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whilom
from support import traces
from whilom.engine.bookkeeping import observed, shelves
from whilom.runtime.handle import Handle

PORTO, LYON, ASKED = "I live in Porto.", "I moved to Lyon.", "Where do I live?"


@pytest.fixture
def mem(place, clock):
    return place.open(embedder=None, clock=clock)


@pytest.fixture
def local(clock):
    with whilom.open(":memory:", embedder=None, clock=clock) as mem:
        yield mem


@pytest.fixture
def priya(local):
    return local.scoped(user="priya")


def chat(*texts):
    """The user and the assistant in turn. None skips a turn."""
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts) if text]


def stored(view, messages, **options):
    return [view.record(id).text for id in view.observe(messages, **options).stored]


def home(view, who="priya", **when):
    return [fact.object for fact in view.facts(who, "lives_in", **when)]


def test_a_move_is_learnt_and_an_erasure_outlasts_the_loop(place, mem):
    priya, other = mem.scoped(user="priya"), mem.scoped(user="priyanka")
    messages = chat(PORTO, "Porto is lovely.")
    priya.observe(messages, session="s1", at="2023-01-10")
    assert stored(other, messages, session="s1") == [PORTO, "Porto is lovely."]
    messages += chat(LYON, "Enjoy Lyon.")
    report = priya.observe(messages, session="s1", at="2023-06-01")
    assert (len(report.stored), report.repeated, [fact.object for fact in report.extraction.added][-1]) == (
        2,
        2,
        "Lyon",
    )
    assert (home(priya), home(priya, as_of="2023-03-01"), home(other, "priyanka")) == (["Lyon"], ["Porto"], ["Porto"])
    assert [priya.record(id).author for id in report.stored] == ["priya", None]
    assert "Lyon" in priya.recall(ASKED).items[0].text

    receipt = mem.erase(subject="priya")
    assert priya.observe(messages, session="s1").stored == ()
    assert mem.verify(receipt, subject="priya").ok
    assert "lyon" not in traces.held(place, mem)
    assert (list(priya.records()), home(other, "priyanka")) == ([], ["Porto"])
    assert mem.check().ok


@pytest.mark.parametrize(
    ("sent", "new"),
    [
        (chat("a", "b", "c", "d"), ""),
        (chat("a", "b"), ""),
        (chat("c", "d", "e", "f"), "e f"),
        (chat("a", "b", None, None, "e"), "e"),
        (chat("a", "b", "c", "x"), "x"),
        (chat("x", "b", "c", "d", "e"), "x e"),
        (chat("a", "b", "x", "d"), "x"),
        (chat(" a\n", "b", "c", "d"), ""),
        (chat("c", None, "a", "b", "c", "d"), "c"),
        (chat("a", "b", "c", "d", "a", "b"), "a b"),
        (chat("c", "d", "a"), "a"),
        (chat(None, "d", "c"), "c"),
        (chat("x", "b"), "x b"),
        (chat("a", "x"), "a x"),
        (chat("c", "x"), "x"),
        (chat(None, "x", "a"), "x a"),
    ],
)
def test_only_what_is_new_in_a_trimmed_or_edited_list_is_stored(priya, sent, new):
    priya.observe(first := chat("a", "b", "c", "d"), extract=False)
    assert stored(priya, sent, extract=False) == new.split()
    assert stored(priya, sent, extract=False) == stored(priya, first, extract=False) == []


@settings(max_examples=60, deadline=None)
@given(st.text("abc", max_size=9), st.text("abc", max_size=9))
def test_lists_are_lined_up_as_far_as_they_can_be(sent, logged):
    longest = [[0] * (len(logged) + 1) for _ in range(len(sent) + 1)]
    for i, one in enumerate(sent):
        for j, other in enumerate(logged):
            longest[i + 1][j + 1] = longest[i][j] + 1 if one == other else max(longest[i][j + 1], longest[i + 1][j])
    pairs = observed._common(sent, logged)
    assert len(pairs) == longest[-1][-1]
    assert all(sent[n] == logged[place] for n, place in pairs.items())
    assert list(pairs.values()) == sorted(set(pairs.values()))


def test_a_user_who_moves_back_in_the_same_words_is_believed(priya):
    messages = []
    for year, text in enumerate(["I moved to Porto.", LYON, "I moved to Porto."], 2020):
        messages += chat(text, "Noted.")
        assert len(priya.observe(messages[-4:], at=f"{year}-05-01").stored) == 2
    assert [fact.object for fact in priya.history("priya", "lives_in")] == ["Porto", "Lyon", "Porto"]


@pytest.mark.parametrize("sign", ["a new reply", "a later time"])
def test_a_loop_that_sends_each_exchange_alone_can_move_back_and_can_be_run_twice(priya, sign):
    def run():
        for year, text in enumerate([PORTO, LYON, PORTO], 2020):
            reply, at = (f"Noted in {year}.", None) if sign == "a new reply" else (None, f"{year}-05-01")
            yield from stored(priya, chat(text, reply), at=at)

    assert [text for text in run() if "Noted" not in text] == [PORTO, LYON, PORTO]
    assert list(run()) == []
    assert home(priya) == ["Porto"]


@pytest.mark.parametrize("is_dated", [True, False])
def test_the_same_answer_to_another_question_is_new(priya, is_dated):
    sent = [chat(None, "Tea?"), chat("Yes."), chat(None, "Milk?"), chat("Yes."), chat("Yes.")]
    times = (f"2020-05-01T10:0{minute}" for minute in range(5)) if is_dated else [None] * 5
    found = [stored(priya, one, at=at, extract=False) for at, one in zip(times, sent, strict=True)]
    assert found == [["Tea?"], ["Yes."], ["Milk?"], ["Yes."], []]


def test_a_loop_that_sends_only_the_users_new_message_can_move_back(priya):
    assert [stored(priya, text) for text in (PORTO, LYON, PORTO, PORTO)] == [[PORTO], [LYON], [PORTO], []]
    assert home(priya) == ["Porto"]


def test_the_last_lone_message_is_a_retry_only_for_a_while(priya):
    sent = [("Hello.", "01T09:00"), ("I ran.", "01T10:00"), ("I ran.", "01T10:05"), ("I ran.", "02T10:00")]
    assert [len(stored(priya, text, at=f"2020-05-{at}", extract=False)) for text, at in sent] == [1, 1, 0, 1]
    assert stored(priya, "I ran.", extract=False) == ["I ran."]


def test_a_loop_that_sends_its_whole_list_can_be_run_again_from_the_start(priya):
    messages = chat(PORTO, "Nice.", LYON, "Good.")
    runs = [[text for end in range(1, 5) for text in stored(priya, messages[:end])] for _ in range(2)]
    assert (runs, home(priya)) == ([[PORTO, "Nice.", LYON, "Good."], []], ["Lyon"])


def test_an_erased_lone_message_is_new_only_in_another_session(local, priya):
    sent = ("Hello.", PORTO, "Thanks.")
    for text in sent:
        priya.observe(text, session="s1")
    local.erase(subject="priya")
    assert [stored(priya, text, session="s1") for text in sent] == [[], [], []]
    assert stored(priya, PORTO, session="s2") == [PORTO]


def test_two_exchanges_that_overlap_are_each_stored_once(priya):
    sent = [chat("a"), chat("c"), chat("a", "b"), chat("c", "d")]
    assert [text for one in sent for text in stored(priya, one, extract=False)] == ["a", "c", "b", "d"]


def test_erased_messages_stay_erased_in_another_session_until_the_user_says_them_again(mem):
    priya, other = mem.scoped(user="priya"), mem.scoped(user="priyanka")
    messages = chat(PORTO, "Porto is lovely.", LYON, "Good.")
    priya.observe(messages, session="s1")
    mem.erase(subject="priya")
    assert stored(priya, messages + chat("Hello.", "Hi."), session="s2") == ["Hello.", "Hi."]
    assert stored(priya, messages) == stored(priya, messages[:2], session="s3") == []
    assert len(stored(other, messages, session="s2")) == 4
    assert stored(priya, chat(LYON, "Good."), session="s4") == [LYON, "Good."]
    assert home(priya) == ["Lyon"]


def test_a_forked_chat_does_not_outdate_what_was_said_since(priya):
    priya.observe(messages := chat(PORTO, "Nice."), session="s1", at="2020-01-01")
    priya.observe(chat(LYON, "Good."), session="s2", at="2021-01-01")
    assert stored(priya, messages + chat("Hello."), session="fork") == [PORTO, "Nice.", "Hello."]
    assert home(priya) == ["Lyon"]
    priya.observe(messages, session="s3")
    assert home(priya) == ["Porto"]


def test_a_whole_conversation_at_once_keeps_its_order(priya):
    priya.observe(chat(PORTO, "Nice.", LYON, "Good."))
    assert [(fact.object, fact.contested) for fact in priya.facts("priya")] == [("Lyon", False)]


@pytest.mark.parametrize("at", ["0001-01-01", "9999-12-31T23:59:59.999999"])
def test_messages_at_either_end_of_time_can_be_read(priya, at):
    priya.observe(chat("a", "b", "c"), at=at, extract=False)
    assert stored(priya, chat("x", "b", "c"), extract=False) == ["x"]
    assert len(list(priya.records())) == 4


def test_remembering_in_a_users_view_extracts_about_that_user(priya):
    assert priya.record(priya.remember(PORTO, extract=True).id).author == "priya"
    priya.remember(LYON, extract=True, metadata={"role": "assistant"})
    assert home(priya) == ["Porto"]


def test_a_message_with_its_own_time_is_dated_by_it_and_told_from_its_like(priya):
    for year in (2020, 2021, 2021):
        priya.observe({"role": "user", "content": "Yes.", "timestamp": f"{year}-05-01T10:00:00Z"})
    assert [record.at.year for record in priya.records()] == [2020, 2021]


def test_an_edit_of_an_old_message_does_not_outdate_a_later_one(priya, clock):
    priya.observe(chat(PORTO, "Nice."), at="2020-01-01")
    priya.observe(chat(PORTO, "Nice.", LYON, "Good."), at="2021-01-01")
    priya.observe(chat("I live in Porto, by the way.", "Nice.", LYON, "Good.", "Thanks."))
    assert home(priya) == ["Lyon"]


@pytest.mark.parametrize(
    "resent",
    [
        chat("I live in Porto now.", "Nice.", "Hello.", "Hi.", "Thanks."),
        chat("Hello.", "Hi.", PORTO, "Nice.", "Thanks."),
        chat(PORTO, "Nice.", "Hello.", "Hi.", ASKED, "You are in Porto."),
        [*chat(PORTO, "Nice.", "Hello.", "Hi.", "Weather?"), {"role": "tool", "content": "Rain in Porto"}],
    ],
    ids=["edited", "moved", "echoed", "in a tool's output"],
)
def test_erased_words_do_not_come_back_by_another_way(local, priya, resent):
    first = priya.observe(chat(PORTO, "Nice.", "Hello.", "Hi.")).stored[0]
    local.erase(records=[first])
    assert priya.observe(resent).stored
    assert [record.text for record in priya.records() if "Porto" in (record.text or "")] == []


def test_a_cut_message_is_not_stored_again_and_later_replies_cannot_repeat_the_cut(local):
    bob, messages = local.scoped(user="bob"), chat("I like tea. Write to ana.reis@example.com about the lease.")
    bob.observe(messages)
    local.erase(subject="ana.reis@example.com")
    messages += chat(None, "I will write about the lease.", "And?")
    assert stored(bob, messages) == ["And?"]
    assert stored(bob, messages + chat(None, "Enjoy your tea.")) == ["Enjoy your tea."]
    assert not any("lease" in (record.text or "") for record in bob.records())


def test_an_edit_of_a_cut_message_does_not_bring_the_cut_back(local):
    bob, text = local.scoped(user="bob"), "I like tea. Write to ana.reis@example.com about the lease."
    bob.observe(chat(text, "Yes.", "Thanks."))
    local.erase(subject="ana.reis@example.com")
    assert stored(bob, chat(f"{text} Soon.", "Yes.", "Thanks.", "Welcome.")) == ["Welcome."]


def test_another_reply_to_an_erased_message_is_left_out(local, priya):
    priya.observe(chat(PORTO, "Nice."))
    local.erase(subject="priya")
    assert priya.observe(chat(PORTO, "What a fine city.")).left_out == {"reply to erased words": 1}
    assert list(priya.records()) == []


def test_a_suppressed_persons_message_is_left_out_and_the_rest_is_stored(local):
    local.remember("Hello.", author="Ana Reis")
    local.erase(subject="Ana Reis", suppress=True)
    report = local.scoped(team="x").observe([{"role": "user", "name": "Ana Reis", "content": "Hi."}, *chat("Bye.")])
    assert (len(report.stored), report.left_out) == (1, {"message of a suppressed person": 1})


def test_what_remembers_a_message_depends_on_the_tenants_secret_and_has_no_name(place):
    def log(mem):
        mem.scoped(user="priya").observe(chat(PORTO), session="holiday", extract=False)
        items = Handle.of(mem).read(None, lambda tx, now: tx.items(shelves.OBSERVED))
        return [part for item in items.items() for part in ":".join(item).split(":") if part != observed.ALONE]

    one, other = log(place.open(embedder=None)), log(place.open("-2", embedder=None))
    assert set(one).isdisjoint(other)
    assert one
    assert all(int(digits, 16) for digits in one)


def test_a_copy_of_the_tenant_still_knows_what_was_erased(local, priya, tmp_path):
    priya.observe(chat(PORTO))
    local.erase(subject="priya")
    local.export(tmp_path / "all.jsonl", history=True)
    with whilom.open(":memory:", embedder=None) as copy:
        copy.import_archive(tmp_path / "all.jsonl")
        assert copy.scoped(user="priya").observe(chat(PORTO)).stored == ()


def test_the_last_reply_cites_its_sources_and_is_left_out_if_one_has_gone(local, priya):
    fact = local.set("Dana Reyes", "phone_extension", "447190").id
    question, reply = priya.observe(chat("Whom do I call?", "Try 447190. Good luck."), sources=[fact]).stored
    assert priya.record(reply).sources == (question, fact)
    local.erase(subject="Dana Reyes")
    assert priya.record(reply).text == "Good luck."
    assert stored(priya, chat("Again?", "It was 447190."), sources=[fact]) == ["Again?"]


@pytest.mark.parametrize(("value", "reply"), [(4471, "Try 4471."), ("lupus", "She has lupus."), (None, "Try 4471.")])
def test_a_reply_loses_a_short_value_that_it_had_only_from_what_is_erased(local, priya, value, reply):
    hers = local.set("Dana Reyes", "has", value) if value else local.note("Dana Reyes is on 4471 since 2024.")
    his = local.set("Dan Reyes", "has", value or 4471)
    alone = priya.observe(chat("And my colleague?", f"{reply} Enjoy 2024."), sources=[hers.id]).stored[-1]
    both = priya.observe(chat("And his?", reply), sources=[hers.id, his.id]).stored[-1]
    local.erase(subject="Dana Reyes")
    assert [priya.record(id).text for id in (alone, both)] == ["Enjoy 2024.", reply]


def test_recalled_memories_in_a_message_are_not_stored_again(priya):
    priya.observe(chat(PORTO), session="s1")
    prompt = priya.recall(ASKED).prompt
    assert stored(priya, chat(prompt, None, f"{prompt}\n{ASKED}"), session="s2") == [ASKED]
    nothing = priya.recall("zebra?", floor=1).prompt
    assert stored(priya, chat(f"{nothing}\n{ASKED}"), session="s2") == []
    assert nothing


def openai_objects():
    from openai.types.chat import ChatCompletion, ChatCompletionMessage

    call = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJD"}}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hail today."}}
    return [
        {"role": "system", "content": "I live in Narnia."},
        {"role": "user", "content": [image, {"type": "text", "text": PORTO}]},
        ChatCompletionMessage(role="assistant", tool_calls=[call]),
        {"role": "tool", "tool_call_id": "c", "content": "Hail. I live in Oz."},
        ChatCompletion(id="r", object="chat.completion", created=1, model="m", choices=[choice]),
    ]


def anthropic_objects():
    from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock

    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}}
    thought = ThinkingBlock(type="thinking", thinking="Narnia?", signature="s")
    return [
        {"role": "user", "content": [image, {"type": "text", "text": PORTO, "cache_control": {"type": "ephemeral"}}]},
        {"role": "assistant", "content": [thought, ToolUseBlock(type="tool_use", id="c", name="weather", input={})]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Hail. I live in Oz."}]},
        {"role": "assistant", "content": [TextBlock(type="text", text="Hail today.")]},
    ]


def langchain_objects():
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

    return [
        SystemMessage("I live in Narnia."),
        HumanMessage(PORTO),
        AIMessage("", tool_calls=[{"id": "c", "name": "weather", "args": {}}]),
        ToolMessage("Hail. I live in Oz.", tool_call_id="c"),
        AIMessage("Hail today."),
    ]


@pytest.mark.parametrize("made", [openai_objects, anthropic_objects, langchain_objects])
def test_the_sdks_objects_are_read_and_a_tools_words_are_not_believed(priya, made):
    report = asyncio.run(whilom.AsyncMemory(priya).observe(made()))
    assert [(r.text, r.trust) for r in map(priya.record, report.stored)] == [
        (PORTO, "standard"),
        ("Hail. I live in Oz.", "untrusted"),
        ("Hail today.", "untrusted"),
    ]
    assert (home(priya), report.left_out["tool call"]) == (["Porto"], 1)
    assert stored(priya, chat(PORTO, "Hail today.")) == []


def test_another_author_can_be_named_and_unlabelled_people_are_kept_apart(local, priya):
    priya.observe([{"role": "user", "name": "Omar", "content": PORTO}])
    assert (home(priya), home(priya, "Omar")) == ([], ["Porto"])
    for author in ("Ana", "Ana Maria", None):
        local.observe(LYON, author=author)
        assert home(local, author or "user") == ["Lyon"]


def test_the_views_user_is_the_asker_and_no_one_with_a_longer_name_is(local):
    local.set("Sam Smith", "lives_in", "Oslo")
    sam = local.scoped(user="sam")
    sam.set("sam", "lives_in", "Lyon")
    assert sam.recall(ASKED).items[0].fact.object == "Lyon"
    assert sam.recall(ASKED, asker="Sam Smith").items[0].fact.object == "Oslo"


@pytest.mark.parametrize(
    ("messages", "options", "says"),
    [
        (None, {}, "Give a list"),
        ([*chat("Hi"), 7], {}, "Message 2: "),
        ([{"content": "Hi"}], {}, "has no role"),
        ([{"role": "narrator", "content": "Hi"}], {}, "Use user, assistant"),
        (chat("Hi") * 10_001, {}, "10,000"),
        (chat("Hi"), {"session": None}, "Name the conversation"),
        (chat("Hi"), {"extract": "soon"}, "extract"),
    ],
    ids=range(7),
)
def test_bad_input_stores_nothing(priya, messages, options, says):
    with pytest.raises(whilom.InputError, match=says):
        priya.observe(messages, **options)
    assert list(priya.records()) == []


def test_over_http_the_scopes_user_is_the_author_and_a_token_cannot_name_another(local):
    from support.serving import Caller, served

    with served(local) as client:
        app, priya = Caller(client, local, {"user": whilom.ANY}, ["read", "write"]), {"scope": {"user": "priya"}}
        (id,) = app("observe", messages=chat(PORTO), **priya)["stored"]
        assert app("record", id=id, **priya)["author"] == "priya"
        assert app("facts", subject="priya", **priya)["items"][0]["object"] == "Porto"
        named = [{"role": "user", "name": "Omar", "content": LYON}]
        assert app.refusal("observe", messages=named, **priya) == (403, "AccessError")
        assert app.refusal("observe", messages=chat(LYON)) == (409, "ScopeError")
