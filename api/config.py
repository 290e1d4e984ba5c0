"""One TOML file and the environment, for every front door."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from whilom.adapters.text import toml_files
from whilom.engine.bookkeeping import settings
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model.errors import FileError, InputError, WhilomError, shown
from whilom.engine.model.records import Head
from whilom.engine.model.scopes import ANY, Labels, View
from whilom.engine.schema import starters
from whilom.engine.schema.schemas import Schema
from whilom.memory.reads import Reads
from whilom.runtime.budget import DEFAULT_MEGABYTES
from whilom.runtime.connection import Connection, Location, checked_caller, open_store
from whilom.runtime.handle import Handle

if TYPE_CHECKING:
    from whilom.memory.memory import Memory

Section = TypeVar("Section", bound=BaseModel)

_SECTIONS = ("models", "policies", "schema", "server", "mcp")
_APPLIED = "configured"

# Each key under [policies], with the method of Memory that stores it. A table is that method's keywords.
_POLICIES = {
    "required_labels": "require_labels",
    "minimisation": "set_minimisation",
    "corroborators": "set_corroborators",
    "forgetting": "set_forgetting",
    "auto_consolidation": "set_auto_consolidation",
    "audit_days": "set_audit_retention",
}


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")


class _Store(_Strict):
    store: str = "whilom.db"
    tenant: str = "default"
    actor: str | None = None
    timeout: float = 60
    audit_reads: bool = True
    index_memory: float = DEFAULT_MEGABYTES


class _Models(_Strict):
    embedder: str = "default"
    reranker: str = "none"
    tokenizer: str = "default"
    extractor: str = "default"
    llm: str = "none"


class Config:
    """The file at `path`, else the one that WHILOM_CONFIG names, else none. The environment overrides it.

    No file is ever looked for: one in a cloned folder could send a user's text to a stranger's model.
    """

    def __init__(self, path: Location | None = None) -> None:
        if path is not None and (not isinstance(path, str | os.PathLike) or not str(path).strip()):
            raise InputError(f"The configuration file can't be {shown(path)}. Give its path.")
        given = path or os.environ.get("WHILOM_CONFIG")
        self.path = Path(given).expanduser() if given else None
        self._file = toml_files.read(self.path, "configuration file") if self.path else {}
        top = {key: value for key, value in self._file.items() if key not in _SECTIONS}
        self._check_keys(top, [*_Store.model_fields, *_SECTIONS], "")
        if self.path and isinstance(store := top.get("store"), str) and store.strip():
            top["store"] = _beside(self.path, store)
        self._store = self._parsed(_Store, top, "", "WHILOM_")
        self._models = self._parsed(_Models, self._table("models"), "models.", "WHILOM_")
        self._policies = dict(self._table("policies"))
        self._check_keys(self._policies, [*_POLICIES, "write"], "policies.")
        written = self._policies.pop("write", None)
        self._schema = self._read_schema()
        self._write_policy = os.environ.get("WHILOM_WRITE_POLICY") or written

    def _read_schema(self) -> Schema:
        if self.path is None or (given := self._file.get("schema")) is None:
            return Schema()
        from whilom.adapters.schemas import reading

        parts = given if isinstance(given, list) else [given]
        is_path = [isinstance(part, str) and part not in starters.NAMES for part in parts]
        try:
            return reading.read([_beside(self.path, p) if path else p for p, path in zip(parts, is_path, strict=True)])
        except InputError as error:
            raise FileError(f"{self.path}, schema: {error}") from None

    def options(self, **overrides: Any) -> dict[str, Any]:
        """The arguments for `whilom.open`."""
        found = dict(self._store) | dict(self._models)
        if self._write_policy is not None and "policy" not in overrides:
            found["policy"] = _imported(self._write_policy)
        found |= overrides
        return found | {name: None for name in ("embedder", "reranker", "llm") if str(found[name]).lower() == "none"}

    def open(self, **overrides: Any) -> "Memory":
        """`whilom.open` with these settings, and with the file's policies in force for the tenant."""
        from whilom.memory import memory

        options = self.options(**overrides)
        mem = memory.open(**options)
        try:
            self.apply(mem, create=options.get("create", True))
        except BaseException:
            mem.close()
            raise
        return mem

    def apply(self, mem: "Memory", *, create: bool = True) -> None:
        """Stores the file's policies and schema in the tenant, unless they are there. Only `create` makes a tenant."""
        if not (self._policies or self._schema):
            return
        head = Handle.of(mem).read(None, lambda tx, now: tx.head())
        if settings.get(head, _APPLIED) == self._mark(head) or not (create or head.audit_seq):
            return
        for name, value in self._policies.items():
            store = getattr(mem, _POLICIES[name])
            try:
                store(**value) if isinstance(value, dict) else store(value)
            except (InputError, TypeError) as error:
                cause = error if isinstance(error, WhilomError) else f"{str(error).partition('() ')[2] or error}."
                raise FileError(f"{self.path}, policies.{name}: {cause}") from None
        if self._schema:
            self._declare(Handle.of(mem))
        Handle.of(mem).write("configure", self._note_applied)

    def _declare(self, handle: Handle) -> None:
        """For every scope, and verified, so that it holds for a reader of verified facts too."""
        from whilom.memory.memory import Memory

        shared = Memory(handle.connection, handle.caller._replace(view=View()))
        try:
            shared.declare(self._schema.declarations, trust="verified", origin="configuration")
        except InputError as error:
            raise FileError(f"{self.path}, schema: {error}") from None

    def _note_applied(self, ledger: Ledger) -> None:
        settings.put(ledger.tx, _APPLIED, self._mark(ledger.tx.head()))

    def _mark(self, head: Head) -> str:
        """It covers the stored settings too, so that a change made by other means doesn't outlast the file."""
        stored = {name: value for name, value in json.loads(head.settings).items() if name != _APPLIED}
        schema = [self._schema.as_dict(), head.declared] if self._schema else []
        text = json.dumps([self._policies, stored, head.audit_days, *schema], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()

    def section(self, name: str, model: type[Section]) -> Section:
        """A front door's own table. WHILOM_SERVER_PORT overrides `port` under [server]."""
        return self._parsed(model, self._table(name), f"{name}.", f"WHILOM_{name.upper()}_")

    def _table(self, name: str) -> Mapping[str, Any]:
        if not isinstance(table := self._file.get(name, {}), dict):
            raise FileError(f"{self.path}: {name} must be a table. Write [{name}], with its keys on the lines below.")
        return table

    def _parsed(self, model: type[Section], table: Mapping[str, Any], prefix: str, variables: str) -> Section:
        self._check_keys(table, model.model_fields, prefix)
        values, origins = dict(table), {key: f"{self.path}: {prefix}{key}" for key in table}
        for key, field in model.model_fields.items():
            if text := os.environ.get(variable := variables + key.upper()):
                values[key], origins[key] = _from_text(text, get_origin(field.annotation)), variable
        # With nothing to check, no validator is built, which keeps the command line quick to start.
        if not values and not any(field.is_required() for field in model.model_fields.values()):
            return model.model_construct()
        try:
            return model.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0]) if first["loc"] else ""
            raise InputError(f"{origins.get(key, prefix + key)} can't be used. {first['msg']}.") from None

    def _check_keys(self, table: Mapping[str, Any], known: Collection[str], prefix: str) -> None:
        for key in table.keys() - known:
            import difflib

            if any(word in key.lower() for word in ("password", "api_key", "secret")):
                remedy = "Passwords and keys go in the environment, never in this file."
            elif close := difflib.get_close_matches(key, known, 1):
                remedy = f"Did you mean {close[0]}?"
            else:
                remedy = f"The settings here are {', '.join(known)}."
            raise FileError(f"{self.path} has no setting {shown(prefix + key)}. {remedy}")


def _beside(config: Path, store: str) -> str:
    """An MCP client starts its servers in any folder, so a path is relative to the file."""
    if store == ":memory:" or "://" in store:
        return store
    return str(config.absolute().parent / Path(store).expanduser())


def _from_text(text: str, container: object) -> object:
    items = [item.strip() for item in text.split(",") if item.strip()]
    if container in (dict, Mapping):
        return dict(item.split("=", 1) for item in items) if all("=" in item for item in items) else text
    return items if container in (list, tuple, set, frozenset) else text


def _imported(name: object) -> object:
    module, _, attribute = name.partition(":") if isinstance(name, str) else ("", "", "")
    if not module or not attribute:
        raise InputError(f"The write policy can't be {shown(name)}. Write 'package.module:name'.")
    try:
        found = getattr(import_module(module), attribute)
        return found() if isinstance(found, type) else found
    except Exception as error:
        raise InputError(f"The write policy {shown(name)} can't be loaded: {error}. Check that it imports.") from error


@contextmanager
def read_only(config: Config, scope: Labels, *, any_scope: bool, **overrides: Any) -> Iterator[Reads]:
    """Opens an existing store with only the methods that read. They load in half the time that all of `Memory` does."""
    if config._policies or config._schema or config._write_policy:  # noqa: SLF001
        with config.open(scope=scope, create=False, **overrides) as mem:
            yield mem.scoped(ANY) if any_scope else mem
        return
    given = config.options(**overrides)
    caller = checked_caller(given["tenant"], scope, given["actor"])
    store = open_store(given["store"], auth=None, database=None, create=False, timeout=given["timeout"])
    with closing(Connection(store, caller.tenant, None, audit_reads=given["audit_reads"])) as connection:
        yield Reads(connection, caller._replace(view=caller.view.narrowed(ANY)) if any_scope else caller)
