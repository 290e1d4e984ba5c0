"""Graphiti's side. It is given each entity's UUID, which spares it a search and a model call to resolve the name."""

import asyncio
import logging
import re
import uuid
from datetime import UTC, datetime

from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.nodes import EntityNode

from benchmarks.speed import people, stand_in

BATCH = 5_000
"""Smaller batches were slower."""
SINCE, CHANGED = (datetime.fromisoformat(day).replace(tzinfo=UTC) for day in (people.SINCE, people.CHANGED))


class Model(LLMClient):
    """Says that the new fact contradicts the old one, if Graphiti's search offers it."""

    old = ""

    async def _generate_response(self, messages, response_model=None, *args, **options):
        with stand_in.aside():
            assert response_model.__name__ == "EdgeDuplicate"
            found = re.findall(rf"'idx': (\d+), 'fact': '{self.old}'", messages[-1].content)
            return {"duplicate_facts": [], "contradicted_facts": list(map(int, found))}


class Embedder(EmbedderClient):
    async def create(self, input_data):
        return stand_in.lists([input_data] if isinstance(input_data, str) else input_data)[0]

    async def create_batch(self, input_data_list):
        return stand_in.lists(input_data_list)


class Ranker(CrossEncoderClient):
    async def rank(self, query, passages):
        raise AssertionError("The default search has no use for a cross-encoder.")


class Side:
    graphiti = None

    def __init__(self):
        self.run = asyncio.new_event_loop().run_until_complete
        self.model, self.groups = Model(None), []

    def open(self, uri, auth):
        # The server remarks on each property that no node has yet.
        logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)
        self.graphiti = Graphiti(uri, *auth, llm_client=self.model, embedder=Embedder(), cross_encoder=Ranker())
        self.others = self._indexes()
        self.run(self.graphiti.build_indices_and_constraints())
        self._cypher("CALL db.awaitIndexes()")

    def load(self, facts):
        """Into a new group, which later calls use."""
        self._make(uuid.uuid4().hex, facts)
        self.run(_save(self.graphiti.nodes.entity, list(self.nodes.values())))
        self.run(_save(self.graphiti.edges.entity, list(self.edges.values())))

    def load_users(self, facts_by_user):
        """Each into a group of their own. All are saved together."""
        nodes, edges = [], []
        for user, facts in facts_by_user.items():
            self._make(user, facts)
            nodes += self.nodes.values()
            edges += self.edges.values()
        self.run(_save(self.graphiti.nodes.entity, nodes))
        self.run(_save(self.graphiti.edges.entity, edges))
        self._cypher("CALL db.prepareForReplanning()")

    def _make(self, group, facts):
        self.group = group
        self.groups.append(group)
        names = list({name for subject, _, object in facts for name in (subject, object)})
        self.nodes = {
            name: EntityNode(name=name, group_id=group, name_embedding=vector)
            for name, vector in zip(names, stand_in.lists(names), strict=True)
        }
        self.edges = {edge.fact: edge for edge in self._edges(facts, SINCE)}

    def settle(self):
        """Deletes the earlier groups, and has queries planned for the graph as it now is."""
        self._delete(self.groups[:-1])
        self._cypher("CALL db.prepareForReplanning()")

    def stored(self):
        edges = "MATCH ()-[e:RELATES_TO {group_id: $group}]->() WHERE e.invalid_at IS NULL"
        return self._cypher(f"{edges} AND size(e.fact_embedding) > 0 RETURN e.fact", group=self.group)

    def write(self, old, new):
        self.model.old = people.text(old)
        (edge,) = self._edges([new], CHANGED)
        self.run(self.graphiti.add_triplet(self.nodes[new[0]], edge, self.nodes[new[2]]))

    def save(self, old, new):
        """The caller holds the old edge, and closes it."""
        closed = self.edges[people.text(old)]
        closed.invalid_at, closed.expired_at = CHANGED, datetime.now(UTC)
        self.run(self.graphiti.edges.entity.save_bulk([closed, *self._edges([new], CHANGED)]))

    def recall(self, question, count, user=None):
        found = self.run(self.graphiti.search(question, group_ids=[user or self.group], num_results=count))
        return [edge.fact for edge in found]

    def close(self):
        """Leaves the server as it was, since Graphiti's indexes cover Whilom's entities too."""
        if self.graphiti:
            self._delete(self.groups)
            for name in self._indexes() - self.others:
                self._cypher(f"DROP INDEX `{name}`")
            self.run(self.graphiti.close())

    def _edges(self, facts, since):
        texts, now = list(map(people.text, facts)), datetime.now(UTC)
        return [
            EntityEdge(
                source_node_uuid=self.nodes[subject].uuid,
                target_node_uuid=self.nodes[object].uuid,
                name=predicate,
                fact=text,
                fact_embedding=vector,
                group_id=self.group,
                created_at=now,
                valid_at=since,
            )
            for (subject, predicate, object), text, vector in zip(facts, texts, stand_in.lists(texts), strict=True)
        ]

    def _delete(self, groups):
        self._cypher("MATCH (n:Entity) WHERE n.group_id IN $groups DETACH DELETE n", groups=groups)

    def _indexes(self):
        return set(self._cypher("SHOW INDEXES YIELD name"))

    def _cypher(self, query, **parameters):
        return [row[0] for row in self.run(self.graphiti.driver.execute_query(query, **parameters)).records]


async def _save(namespace, items):
    for first in range(0, len(items), BATCH):
        await namespace.save_bulk(items[first : first + BATCH])
