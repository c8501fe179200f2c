"""Everything that can be asked of one side of one page. Each answer is a plain record."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import StorageState

from gates.capture.archive import Archive
from gates.capture.browser import Browser
from gates.capture.exploration import Budget, Explorer, follow
from gates.capture.pictures import WIDEST_PAGE
from gates.capture.prober import Prober
from gates.capture.scenarios import play, run_reset
from gates.capture.secrets import Secrets
from gates.capture.sign_in import Sessions
from gates.capture.snapshots import Pictured
from gates.capture.stored_state import note_kept_at_load
from gates.capture.trail import Trail
from gates.capture.visit import Crashed, Visit
from gates.capture.visitor import Visitor
from gates.dom.landing import was_sent_to_sign_in
from gates.model.capture import Act, Conditions, Exploration, Load
from gates.model.contract import Contract, Scenario, Side, Viewport

# A development server that is still bundling asks for a reload or two.
MOST_LOADS = 3


class Observer:
    def __init__(self, browser: Browser, sessions: Sessions, contract: Contract, side: Side, secrets: Secrets) -> None:
        self._browser, self._sessions, self._contract = browser, sessions, contract
        self._visitor = Visitor(contract, side, browser.assets, secrets)
        self._archives: dict[tuple[str, Conditions], Archive] = {}
        self._loaded: set[Viewport] = set()
        self.live_sides = 1  # how many sides need tabs at the same time

    @asynccontextmanager
    async def _visit(
        self, viewport: Viewport, replays: Archive | None = None, devices: int = 1
    ) -> AsyncIterator[Visit]:
        await self._sessions.enter(self._visitor)
        profile = self._visitor.profile(viewport, sealed=replays is not None)
        async with self._browser.tab(profile, rivals=self.live_sides * devices) as tab:
            visit = Visit(tab, self._visitor, viewport, replays)
            async with visit.guarded():
                yield visit

    async def load(
        self, viewport: Viewport, conditions: Conditions, detailed: bool, pictured: Pictured = "all"
    ) -> Load:
        may_renew = bool(self._visitor.site.sign_in)
        for _ in range(MOST_LOADS):
            try:
                load, session, is_rebuilding = await self._load(viewport, conditions, detailed, pictured)
            except Crashed:
                # Another page may have taken the browser down, and a load can safely be repeated.
                load, session, is_rebuilding = await self._load(viewport, conditions, detailed, pictured)
            if may_renew and was_sent_to_sign_in(load):
                may_renew = False
                await self._sessions.enter(self._visitor, expired=session)
            elif not is_rebuilding:
                break
        if self._visitor.site.sign_in and not was_sent_to_sign_in(load):
            self._sessions.confirm(session)
        return load

    async def _load(
        self, viewport: Viewport, conditions: Conditions, detailed: bool, pictured: Pictured
    ) -> tuple[Load, StorageState, bool]:
        # Phones and desktops are loaded at once.
        devices = len({each.is_phone for each in self._contract.viewports})
        async with self._visit(viewport, devices=devices) as visit:
            session = self._visitor.session
            # A later load confirms a difference, or follows a rebuild, so it asks the server for everything.
            is_first = viewport not in self._loaded
            self._loaded.add(viewport)
            await visit.open(conditions, reuses_assets=is_first)
            snapshot = await visit.camera.take(detailed, pictured)
            if self._contract.explore or self._contract.scenarios:
                await visit.gateway.archive.add_traffic(visit.traffic)
                self._archives[viewport.name, conditions] = visit.gateway.archive
            document = self._visitor.secrets.scrub(await visit.document(self._visitor.site.url))
            await note_kept_at_load(visit)
            effects, limits = await visit.effects(), visit.limits()
            if snapshot.size[0] > WIDEST_PAGE:
                limits.append(f"Pixels beyond {WIDEST_PAGE}px of width were not compared.")
            load = Load(viewport=viewport.name, document=document, snapshot=snapshot, effects=effects, limits=limits)
            return load, session, visit.traffic.met_rebuild

    async def _archive(self, viewport: Viewport, conditions: Conditions) -> Archive:
        if (viewport.name, conditions) not in self._archives:
            await self.load(viewport, conditions, detailed=False, pictured="none")
        return self._archives[viewport.name, conditions]

    async def play(self, scenario: Scenario, viewport: Viewport, conditions: Conditions) -> Act:
        """With `hold_writes` the scenario runs on a replay, and nothing reaches a server."""
        replays = await self._archive(viewport, conditions) if scenario.hold_writes else None
        if self._contract.reset and not scenario.hold_writes:
            await run_reset(self._visitor, self._contract.reset)
        async with self._visit(viewport, replays) as visit:
            await visit.open(conditions, accepts_dialogs=scenario.dialogs == "accept")
            return await play(visit, scenario)

    @asynccontextmanager
    async def _prober(self, viewport: Viewport, conditions: Conditions) -> AsyncIterator[Prober]:
        archive = await self._archive(viewport, conditions)
        async with self._browser.tab(self._visitor.profile(viewport, sealed=True), rivals=self.live_sides) as tab:
            yield Prober(tab, self._visitor, viewport, archive, conditions)

    async def explore(
        self, viewport: Viewport, conditions: Conditions, budget: Budget, detailed: bool, trail: Trail
    ) -> Exploration:
        async with self._prober(viewport, conditions) as prober:
            return await Explorer(prober, viewport, budget, detailed).explore(trail)

    async def follow(
        self, trail: Trail, viewport: Viewport, conditions: Conditions, detailed: bool, keeps_states: bool = False
    ) -> Exploration:
        # A follower must not hold the tab that its leader is waiting for.
        await trail.beginning()
        async with self._prober(viewport, conditions) as prober:
            return await follow(prober, trail, detailed, keeps_states)
