"""A memory that stays inside a grant."""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, cast

from whilom.access.browsing import Browsing
from whilom.access.grants import AccessError, Grant
from whilom.access.guards import GuardedConnection
from whilom.access.overviews import Overviews
from whilom.access.own_erasure import OwnErasure
from whilom.access.rules import RULES
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import audiences, records, trust
from whilom.engine.model.drafts import Provenance
from whilom.engine.model.kinds import Kind
from whilom.engine.model.results import WriteReport
from whilom.engine.model.scopes import Labels, View, Wildcard
from whilom.engine.schema import starters
from whilom.engine.transfer import archive
from whilom.memory.conversations import Conversation
from whilom.memory.memory import Memory
from whilom.memory.writes import Batch, Pending, Report, Verbs
from whilom.runtime.connection import Connection, Viewpoint

# Each takes effect at once: an episode is extracted from only once, and a pin decides what expires.
_VOUCHING = ("extract", "pin", "unpin")


class _Signing(Verbs[Report]):
    def _blank(self, kind: Kind, provenance: Provenance) -> records.Record:
        grant = cast(GuardedConnection, self._connection).grant
        author = grant.signed(provenance.get("author"))
        # Erasing whoever retracted a record would bring it back, so a retraction is theirs only if they say so.
        if kind == "retraction" and provenance.get("author") is None:
            author = None
        draft = super()._blank(kind, {**provenance, "author": author, "trust": grant.capped(provenance.get("trust"))})
        if grant.for_a_model and author is not None:
            return draft._replace(audience=audiences.own(draft, author))
        return draft

    def _claim(
        self,
        op: str,
        subject: str,
        predicate: str,
        term: str | None,
        span: tuple[int | None, int],
        provenance: Provenance,
        statement: str | None = None,
    ) -> records.Record:
        draft = super()._claim(op, subject, predicate, term, span, provenance, statement)
        is_a_models = op == "set" and cast(GuardedConnection, self._connection).grant.for_a_model
        return draft._replace(by_model=True) if is_a_models else draft


class _SigningBatch(_Signing[Pending], Batch):
    pass


class _SigningMemory(_Signing[WriteReport], Memory, Browsing, Overviews):
    def batch(self) -> Batch:
        return _SigningBatch(self._connection, self._caller)

    def _widest_view(self) -> View:
        return cast(GuardedConnection, self._connection).grant.view

    def _check_restorable(self) -> None:
        raise AccessError("An archive brings its own trust, authors and tokens. Import it where the store is.")


class Confined:
    """Has the methods of `Memory` that `RULES` lists. Each checks the grant first."""

    def __init__(self, connection: Connection, grant: Grant, view: View) -> None:
        self._connection, self._grant = connection, grant
        self._caller = Caller(grant.tenant, view, grant.actor)

    @property
    def tenant(self) -> str:
        return self._grant.tenant

    @property
    def scope(self) -> Labels:
        return Memory(self._connection, self._caller).scope

    def conversation(self, session: str) -> Conversation:
        guarded = cast(Connection, GuardedConnection(self._connection, self._grant, in_conversation=True))
        inner = _SigningMemory(guarded, self._caller).conversation(session)
        return cast(Conversation, _ConfinedConversation(inner, self._grant))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not hasattr(_SigningMemory, name):
            raise AttributeError(name)
        self._grant.check(name)

        @wraps(getattr(_SigningMemory, name), assigned=("__name__", "__doc__"), updated=())
        def call(*args: Any, **kwargs: Any) -> Any:
            caller = self._caller
            if name == "recall" and (scope := kwargs.pop("scope", None)) is not None:
                caller = caller._replace(view=self._grant.within(scope))
            self._check_arguments(name, caller.view, args, kwargs)
            return getattr(self._doing(name, caller), name)(*args, **kwargs)

        return call

    def _doing(self, name: str, caller: Caller) -> Viewpoint:
        rule = RULES[name]
        # These see and change the whole tenant by right, restricted records too.
        if self._grant.tenant_wide and (rule.role == "erase" or (rule.tenant_wide and rule.role != "write")):
            return Memory(self._connection, caller)
        guarded = cast(
            Connection, GuardedConnection(self._connection, self._grant, in_conversation=name == "set_block")
        )
        return OwnErasure(guarded, caller) if rule.role == "erase" else _SigningMemory(guarded, caller)

    def _check_arguments(self, name: str, view: View, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if name == "cypher" and kwargs.get("all_tenants"):
            raise AccessError("No caller may query every tenant. Leave out all_tenants.")
        if name == "check" and kwargs.get("repair"):
            self._grant.require("write", "A repair")
        if name in ("remember", "import_file") and kwargs.get("extract") is True:
            self._grant.require("read", "extract=True, whose report quotes what is stored,")
        if name in _VOUCHING and self._grant.ceiling < trust.STANDARD:
            raise AccessError(f"{name} can't wait in quarantine. Leave it to a caller with standard trust.")
        if name == "set_minimisation":
            self._check_patterns(kwargs.get("patterns"))
        if name == "tune":
            self._check_tuning(args[0] if args else kwargs.get("questions"), kwargs.get("apply"))
        if name == "declare":
            _check_no_path(args[0] if args else kwargs.get("declarations"))
        if name == "export":
            _check_export(view, kwargs)
        if name.startswith("import_"):
            _check_loaded(args, kwargs)
            kwargs["trust"] = self._grant.capped(kwargs.get("trust"))
        if name == "import_file":
            _check_no_list(args[0])
            # The report lists the bad rows, so they need no file.
            kwargs["skip_bad"] = os.devnull if kwargs.get("skip_bad") else None

    def _check_patterns(self, patterns: object) -> None:
        stored = Memory(self._connection, self._caller).minimisation().patterns
        if isinstance(patterns, Mapping) and any(stored.get(name) != one for name, one in patterns.items()):
            raise AccessError(
                "A slow regular expression would stall every tenant, so a caller can only keep or drop the patterns "
                "that are there. Add one where the store is."
            )

    def _check_tuning(self, questions: object, apply: object) -> None:
        if not isinstance(questions, list):
            raise AccessError("A caller can't name a file on the server. Send the questions as a list.")
        if apply:
            self._grant.require("erase", "apply, which changes the policy on forgetting,")


class _ConfinedConversation:
    def __init__(self, inner: Conversation, grant: Grant) -> None:
        self._inner, self._grant, self.session = inner, grant, inner.session

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not hasattr(Conversation, name):
            raise AttributeError(name)
        self._grant.check(f"conversation.{name}")

        def call(*args: Any, **kwargs: Any) -> Any:
            # An assistant's turn and a tool's result are not signed, but they can't claim more than a user's turn.
            if kwargs.get("author") is not None:
                self._grant.signed(kwargs["author"])
            if kwargs.get("trust") is not None:
                self._grant.capped(kwargs["trust"])
            return getattr(self._inner, name)(*args, **kwargs)

        return call


def confined(connection: Connection, grant: Grant, scope: Labels | Wildcard | None) -> Memory:
    return cast(Memory, Confined(connection, grant, grant.within(scope)))


def view_of(mem: Memory) -> View:
    """The view of a memory that `confined` returned, which gives no `Handle` because that would go round its grant."""
    return cast(Confined, mem)._caller.view  # noqa: SLF001


def _check_export(view: View, kwargs: dict[str, Any]) -> None:
    from whilom.adapters.transfer import documents

    chosen = kwargs.get("format")
    whole = archive.is_whole(view) and not kwargs.get("shared_only")
    if whole and (chosen is None or documents.is_archive(chosen, kwargs.get("history", False))):
        raise AccessError(
            "An archive of a view with no labels holds every scope and the tenant's secret, so it is not served. "
            "Export facts, name a scope, send shared_only, or run `whilom export` where the store is."
        )


def _check_no_path(schema: object) -> None:
    for part in schema if isinstance(schema, list | tuple) else [schema]:
        if isinstance(part, str | os.PathLike) and part not in starters.NAMES:
            raise AccessError("A caller can't name a file on the server. Send the declarations, or a starter's name.")


def _check_no_list(path: object) -> None:
    if isinstance(path, list):
        raise AccessError("A caller can't name files on the server. Send one file's content.")


def _check_loaded(args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    from whilom.adapters.text.sources import Loaded

    if not args or not isinstance(args[0], Loaded | list | dict) or kwargs.get("skip_bad") not in (None, True, False):
        raise AccessError("A caller can't name a file on the server. Send the file's content.")
