"""Mem0's side."""

import json
import logging
from unittest import mock

from mem0 import Memory
from mem0.configs.llms.base import BaseLlmConfig
from mem0.utils.factory import EmbedderFactory, LlmFactory

from benchmarks.speed import people, stand_in

USER = "benchmark"


class Model:
    """Finds the facts that it was last handed."""

    facts = ()

    def __init__(self, config=None):
        self.config = config

    def generate_response(self, **request):
        with stand_in.aside():
            return json.dumps({"memory": [{"text": people.text(fact)} for fact in self.facts]})


class Embedder:
    def __init__(self, config=None):
        self.config = config

    def embed(self, text, action=None):
        return stand_in.lists([text])[0]

    def embed_batch(self, texts, action=None):
        return stand_in.lists(texts)


class Side:
    memory = None

    def open(self, provider, folder):
        # It warns that spaCy and fastembed are missing. Each would download a model, and add to its time.
        logging.getLogger("mem0").setLevel(logging.ERROR)
        # Its settings accept only the names of known providers.
        LlmFactory.provider_to_class["openai"] = (f"{__name__}.Model", BaseLlmConfig)
        EmbedderFactory.provider_to_class["openai"] = f"{__name__}.Embedder"
        settings = {"path": f"{folder}/{provider}", "embedding_model_dims": stand_in.WIDTH}
        if provider == "faiss":
            settings["distance_strategy"] = "cosine"
        store = {"provider": provider, "config": settings}
        self.memory = Memory.from_config({"vector_store": store, "history_db_path": f"{folder}/{provider}.db"})

    def load(self, facts):
        """Only what the model extracts is stored as a batch. With `infer=False` each fact has its own commits."""
        Model.facts = facts
        self.memory.add("Here are the facts.", user_id=USER)

    def load_users(self, facts_by_user):
        """It is not timed, so each `add` is spared its search for what the user has, and FAISS its saves."""
        store = self.memory.vector_store
        with mock.patch.multiple(store, search=lambda **asked: [], _save=lambda: None, create=True):
            for user, facts in facts_by_user.items():
                Model.facts = facts
                self.memory.add("Here are the facts.", user_id=user)

    def stored(self):
        return [one["memory"] for one in self.memory.get_all(filters={"user_id": USER}, top_k=10**6)["results"]]

    def write(self, old, new):
        self.memory.add(people.text(new), user_id=USER, infer=False)

    def recall(self, question, count, user=USER):
        return [
            one["memory"] for one in self.memory.search(question, filters={"user_id": user}, top_k=count)["results"]
        ]

    def close(self):
        if client := self.memory and getattr(self.memory.vector_store, "client", None):
            client.close()
