"""What a page keeps outside its DOM: cookies and web storage. Their changes are effects."""

from __future__ import annotations

import time
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from playwright.async_api import Cookie

from gates.capture.journal import Journal
from gates.capture.secrets import HIDDEN
from gates.capture.tab import FrameGone
from gates.capture.visit import Visit
from gates.dom.patterns import matcher
from gates.model.capture import EffectKind
from gates.presets import PRESET

Stored = dict[tuple[EffectKind, str, str], dict[str, str]]  # kind, name and scope -> details


async def read_stored(visit: Visit) -> Stored:
    cookies = await visit.tab.page.context.cookies()
    visit.visitor.secrets.add_sessions(cookies)
    return await _stored_with(visit, cookies)


async def _stored_with(visit: Visit, cookies: list[Cookie]) -> Stored:
    stored: Stored = {}
    host = urlsplit(visit.visitor.origin).hostname or ""
    for cookie in cookies:
        domain = cookie["domain"]
        if matcher(PRESET.session_cookies)(cookie["name"]) or not f".{host}".endswith("." + domain.lstrip(".")):
            continue
        stored["cookie", cookie["name"], cookie["path"]] = {
            "value": HIDDEN if cookie["httpOnly"] else unquote(cookie["value"], errors="backslashreplace"),
            "path": cookie["path"],
            "domain": "with subdomains" if domain.startswith(".") else "this host",
            "expires": str(cookie["expires"]),
        }
    with suppress(FrameGone):
        for area, items in (await visit.tab.call(visit.tab.top, "isolated", "storage") or {}).items():
            stored |= {("storage", key, area): {"value": value, "area": area} for key, value in items.items()}
    return stored


async def note_kept_at_load(visit: Visit) -> None:
    """By name alone: the values are mostly a visitor's id or the time, and a default path follows the page's URL."""
    journal, stored = visit.journal, list(await _stored_with(visit, visit.camera.cookies))
    if visit.visitor.side == "legacy":
        # A migration owes what the page's scripts wrote, and may set it from its server. It owes no container's cookie.
        given = {item["name"] for origin in visit.visitor.session.get("origins", []) for item in origin["localStorage"]}
        stored = [
            key for key in stored if (key[1] in journal.script_cookies if key[0] == "cookie" else key[1] not in given)
        ]
        if stored:
            journal.limits.add("Cookies and storage written while loading were compared by name, not by value.")
    for kind, name, scope in sorted(stored):
        journal.add(kind, name, "", b"", phase="load", kept=scope if kind == "storage" else "cookies")


def note_changes(journal: Journal, before: Stored, after: Stored) -> None:
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) == after.get(key):
            continue
        details = dict(after.get(key) or before[key] | {"value": "(removed)", "expires": "-1"})
        expires = float(details.pop("expires", -1))
        if key[0] == "cookie":
            details["lifetime"] = "session" if expires < 0 else str(round(expires - time.time()))
        journal.add(key[0], key[1], "", b"", **details)
