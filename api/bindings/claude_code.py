"""Claude Code's hooks: what they do, and their entries in its settings. See docs/agents.md."""

import json
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from whilom.adapters.other_systems import loop_messages
from whilom.adapters.transfer import targets
from whilom.bindings.remembering import Brought, Remembering
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.model import names
from whilom.engine.model.errors import FileError, InputError
from whilom.engine.model.kinds import SHOWN
from whilom.engine.ports.store import Reader
from whilom.runtime.handle import Handle
from whilom.workflows.context import memories
from whilom.workflows.context.echoes import words_of
from whilom.workflows.context.lineage import telling
from whilom.workflows.context.session import Session

SETTINGS = Path(".claude", "settings.local.json")
"""A project's settings for one machine, which is where a command with this machine's paths belongs."""
SIGNATURE = " -m whilom hooks --run"

_PROMPT, _STOP = "UserPromptSubmit", "Stop"
_BUDGET = 1_000
"""In tokens, and so well under the 10,000 characters of context that Claude Code takes from a hook."""


def entries(command: str) -> dict[str, list[Any]]:
    """Status 2 would block the prompt or the stop, and a broken installation can exit with it."""
    hook = {"type": "command", "command": f"{command} || true"}
    return {
        _PROMPT: [{"hooks": [hook | {"timeout": 10}]}],
        _STOP: [{"hooks": [hook | {"timeout": 300, "async": True}]}],
    }


def install(project: Path, command: str) -> Path:
    """Adds the hooks in place of any earlier ones of Whilom's, and keeps every other setting. Returns the file."""
    path = (project / SETTINGS).resolve()
    try:
        path.parent.mkdir(exist_ok=True)
        settings = json.loads(path.read_bytes().strip() or b"{}") if path.exists() else {}
        hooks = settings.setdefault("hooks", {})
        for event, own in entries(command).items():
            kept = map(_without_ours, _listed(hooks.get(event, [])))
            hooks[event] = [*(group for group in kept if group is not None), *own]
        mode = path.stat().st_mode if path.exists() else 0o600
        text = json.dumps(settings, indent=2, ensure_ascii=False).encode().decode()
    except (OSError, ValueError, AttributeError, TypeError, RecursionError) as error:
        cause = error if isinstance(error, OSError | ValueError) else "they aren't in the shape that Claude Code reads"
        raise FileError(
            f"The settings in {path} can't be added to, and were left as they are: {cause}. "
            "Mend the file, or copy in what `whilom hooks` prints."
        ) from None
    with targets.drafting(str(path), overwrite=True) as draft:
        draft.fill([text, "\n"])
    path.chmod(stat.S_IMODE(mode))
    return path


def _listed(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def _without_ours(group: Any) -> Any:
    """A group of hooks, or None if it had only Whilom's."""
    hooks = _listed(group.get("hooks", []))
    others = [hook for hook in hooks if SIGNATURE not in str(hook.get("command"))]
    return group if others == hooks else group | {"hooks": others} if others else None


def run(handle: Handle, event: object, author: str | None) -> dict[str, Any] | None:
    """Does what one event asks for, and returns any JSON to print."""
    if not isinstance(event, Mapping):
        raise InputError("A hook reads a JSON object on standard input. Claude Code sends it.")
    session = names.name(event.get("session_id"), "session_id")
    remembering = Remembering(handle, session, _BUDGET, author)
    if event.get("hook_event_name") == _STOP and (reply := event.get("last_assistant_message")):
        shown = handle.read(None, lambda tx, now: _repeated(tx, Session(tx, session, handle.view), str(reply)))
        remembering.observe(_said("assistant", reply, event), shown, True, live=False)
    elif event.get("hook_event_name") == _PROMPT and (asked := _said("user", event.get("prompt"), event)):
        # Extraction is slow, so it is left to the hook that runs in the background.
        remembering.observe(asked, {}, "later", live=True)
        if context := _recalled(handle, session, remembering, asked).prompt:
            return {"hookSpecificOutput": {"hookEventName": _PROMPT, "additionalContext": context}}
    return None


def _said(role: str, text: object, event: Mapping[str, Any]) -> list[loop_messages.Message]:
    said, _ = loop_messages.read({"role": role, "content": text})
    return [message._replace(occasion=str(event.get("prompt_id") or "")) for message in said]


def _recalled(handle: Handle, name: str, remembering: Remembering, asked: list[loop_messages.Message]) -> Brought:
    """The reply is stored by another process, so the session notes what was recalled."""
    mark, session = handle.read(None, lambda tx, now: (Mark.of(tx.head()), Session(tx, name, handle.view)))
    brought = remembering.recall(asked)
    memories.note(handle.connection, handle.caller, session, brought.items, mark, brought.answer)
    return brought


def _repeated(tx: Reader, session: Session, reply: str) -> dict[str, str]:
    """The ids of the memories that the session was shown and that the reply has a word of."""
    ids, said = {id for marker in session.working(SHOWN) for id in marker.sources}, telling(reply)
    shown = tx.records("id", ids) if ids else []
    return {record.id: record.text or "" for record in shown if not said.isdisjoint(words_of(record))}
