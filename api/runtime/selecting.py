"""Checks the arguments that say whose data, or which records, an erasure or a subject's request is about."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict
from uuid import UUID

from whilom.engine.erasure.results import ScopeChoice
from whilom.engine.model import drafts, limits, names, scopes
from whilom.engine.model.errors import InputError, ScopeError, shown
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.privacy.results import Reached
from whilom.engine.privacy.selection import Decided, Selection
from whilom.runtime import arguments

Narrowing = Mapping[str, str | int | UUID] | None
Choosing = Literal["all"] | Iterable[str] | None
"""Ids of possible mentions, and scopes such as "user=u1"."""


class Selectors(TypedDict, total=False):
    """One of the first five says what to erase. `scope` does alone, or narrows another."""

    subject: str | None
    records: Iterable[str] | None
    session: str | None
    origin: str | None
    tenant: str | None
    scope: Narrowing
    mentions: bool
    take: Choosing
    keep: Choosing


def by_subject(subject: object, scope: Narrowing = None, mentions: bool = True) -> Selection:
    arguments.flags(mentions=mentions)
    name = names.name(subject, "The subject")
    if all(unicodedata.category(character) in ("Cc", "Cf", "Zs") for character in name):
        raise InputError(f"The subject {shown(name)} is blank: it has only invisible characters. Give a name.")
    return Selection("subject", (name,), narrowing(scope), mentions)


def within(view: View, request: Selection) -> Selection:
    """A view with labels starts only from what has those labels."""
    if view.scope == SHARED:
        return request
    if request.by == "tenant":
        raise ScopeError("This view has labels, so it can't erase the whole tenant. Use a view with none.")
    if clashing := scopes.conflicts(view.scope, request.scope):
        raise ScopeError(f"This view has another value for the label {shown(clashing[0])}. Use a view without it.")
    return request._replace(scope=scopes.union(view.scope, [request.scope]))


def deciding(request: Selection, take: object, keep: object) -> Selection:
    """Adds to a request the possible mentions and scopes that the caller takes or keeps."""
    taken, kept = _added(request.take, take, "take"), _added(request.keep, keep, "keep")
    if taken == kept == "all":
        raise InputError('take and keep are both "all". Give ids for one of them.')
    if "all" not in (taken, kept) and (both := set(taken) & set(kept)):
        raise InputError(f"{shown(min(both))} is both taken and kept. Choose one.")
    return request._replace(take=taken, keep=kept)


def _added(decided: Decided, given: object, what: str) -> Decided:
    if given == "all" or (decided == "all" and not given):
        return "all"
    listed = drafts.several(given, what, limits.BATCH_WRITES)
    ids = (
        one.record.id if isinstance(one, Reached) else one.id if isinstance(one, ScopeChoice) else one for one in listed
    )
    checked = [names.name(id, f"An id in {what}", 2 * limits.NAME_CHARS) for id in ids]
    return "all" if decided == "all" else tuple(dict.fromkeys([*decided, *checked]))


def narrowing(scope: Narrowing) -> str:
    if scope is None:
        return SHARED
    view = View().narrowed(scope)
    if view.wild or view.scope == SHARED:
        raise InputError("The scope has no labels, or has whilom.ANY. Give labels with values, or leave scope out.")
    return view.scope


def selected(tenant: str, selectors: Selectors) -> Selection:
    if unknown := selectors.keys() - Selectors.__optional_keys__:
        raise InputError(
            f"An erasure has no argument {shown(min(unknown))}. Use {', '.join(Selectors.__annotations__)}."
        )
    return deciding(_selection(tenant, selectors), selectors.get("take"), selectors.get("keep"))


def _selection(tenant: str, selectors: Selectors) -> Selection:
    # A selector given as None is refused, not ignored: with a scope beside it, it would erase that whole scope.
    given = [name for name in ("subject", "records", "session", "origin", "tenant") if name in selectors]
    scope = narrowing(selectors.get("scope"))
    match given:
        case ["subject"]:
            return by_subject(selectors["subject"], selectors.get("scope"), selectors.get("mentions", True))
        case ["records"] if listed := drafts.several(selectors["records"], "records", limits.BATCH_WRITES):
            return Selection("records", tuple(dict.fromkeys(map(drafts.record_id, listed))), scope)
        case ["session"]:
            return Selection("session", (names.name(selectors["session"], "The session"),), scope)
        case ["origin"]:
            return Selection("origin", (names.name(selectors["origin"], "The origin"),), scope)
        case ["tenant"] if selectors["tenant"] == tenant and scope == SHARED:
            return Selection("tenant")
        case ["tenant"]:
            raise InputError(f"To erase this whole tenant, give its name, {shown(tenant)}, and no scope.")
        case [] if scope != SHARED:
            return Selection("scope", (), scope)
    raise InputError(
        "Say what to erase with just one of subject, records (not empty), session, origin, scope or tenant."
    )
