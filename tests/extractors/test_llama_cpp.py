"""The OpenAI-compatible client against a real llama.cpp server. The model is tiny: this proves the protocol only."""

import json

import pytest

from support import llama_server
from support.parts import unavailable
from support.turns import request
from whilom import ModelError
from whilom.adapters.language import prompts
from whilom.language import Language, OpenAIModel


class Overheard(OpenAIModel):
    def complete(self, *arguments, **options):
        self.heard = super().complete(*arguments, **options)
        return self.heard


@pytest.fixture
def server():
    try:
        with llama_server.running() as running:
            yield running
    except llama_server.NoServer as reason:
        unavailable(f"no llama.cpp server: {reason}.")


def test_a_real_server_keeps_to_the_schema_and_its_faults_are_understood(server):
    model = Overheard("smollm2", base_url=server.url, api_key=server.key, timeout=600, max_tokens=600)
    found = Language(model).extractor().extract(request("I left Acme in March.", facts=[("works_at", "Acme")]))

    claims = json.loads(model.heard.text)["claims"]
    assert {tuple(claim) for claim in claims} == {tuple(prompts.SCHEMA["properties"]["claims"]["items"]["required"])}
    assert [claim.turns for claim in found.candidates if claim.object == "Acme"][:1] == [("t0",)]
    assert found.tokens.input > len(prompts.INSTRUCTIONS) / 6
    assert found.tokens.output > 20

    plain = OpenAIModel("smollm2", base_url=server.url, api_key=server.key, timeout=600)
    with pytest.raises(ModelError, match="cut off") as raised:
        plain.complete("Reply in JSON.", "Hello", schema=prompts.SCHEMA, max_tokens=3)
    assert raised.value.tokens.output == 3
    with pytest.raises(ModelError, match="too long"):
        plain.complete("Be brief.", "word " * 3_000)
    with pytest.raises(ModelError, match="Check the key"):
        OpenAIModel("smollm2", base_url=server.url).complete("Be brief.", "Hello")
