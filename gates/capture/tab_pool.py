"""Tabs are wiped and used again, and few are open: a new one costs several loads, and a renderer's memory."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from statistics import mean

import psutil
from playwright.async_api import Error as PlaywrightError

from gates.capture.tab import WIPE_SECONDS, Profile, Tab

# Chromium and Playwright keep something of every page that a tab has shown, until the tab closes.
VISITS_PER_TAB = 75
# Beside each tab for loads, probes need a sealed one for phones and one for desktops.
OPEN_PER_TAB = 3
PROFILES_PER_PAGE = 8  # two sides, on phones and desktops, sealed and not
PATIENCE_SECONDS = 0.5
IDLE_SHARE_WORTH_A_TAB = 0.4


class TabPool:
    """At most `size` tabs are at work."""

    def __init__(self, size: int) -> None:
        self._size, self._slots = size, asyncio.Semaphore(size)
        self._shares: dict[tuple[Profile, int], asyncio.Semaphore] = {}
        self._busy: set[Tab] = set()
        self._idle: list[Tab] = []  # the longest unused first

    @property
    def _open(self) -> list[Tab]:
        return [*self._busy, *self._idle]

    @asynccontextmanager
    async def turn(self, profile: Profile, rivals: int) -> AsyncIterator[None]:
        """Each rival waits for its own share of the tabs. It would open more while those of the others stand idle."""
        share = self._shares.setdefault((profile, rivals), asyncio.Semaphore(max(self._size // rivals, 1)))
        widening = asyncio.create_task(self._widen_if_worth_it(share))
        try:
            async with share:
                widening.cancel()
                async with self._slots:
                    yield
        finally:
            widening.cancel()

    async def _widen_if_worth_it(self, share: asyncio.Semaphore) -> None:
        """Where one side's server is slow, its tabs only wait, and the cores have time for more."""
        while True:
            if await idle_share(PATIENCE_SECONDS) > IDLE_SHARE_WORTH_A_TAB and not self._slots.locked():
                share.release()

    def take(self, profile: Profile) -> Tab | None:
        tab = next((tab for tab in reversed(self._idle) if tab.profile == profile), None)
        if tab:
            self._idle.remove(tab)
        return tab

    @asynccontextmanager
    async def lending(self, tab: Tab) -> AsyncIterator[Tab]:
        """A tab that met trouble is never used again."""
        is_clean = False
        self._busy.add(tab)
        try:
            if len(self._open) > max(self._size * OPEN_PER_TAB, PROFILES_PER_PAGE):
                await self._idle.pop(0).close()
            yield tab
            is_clean = not self._is_worn(tab) and await tab.wipe(shrinks=len(self._open) > self._size)
        finally:
            self._busy.remove(tab)
            if is_clean:
                self._idle.append(tab)
            else:
                await tab.close()

    def _is_worn(self, tab: Tab) -> bool:
        """Visits are counted over all open tabs, so that spare ones do not multiply the memory."""
        visits = [each.visits for each in self._open]
        return sum(visits) > self._size * VISITS_PER_TAB and tab.visits >= mean(visits)

    def abandon(self) -> None:
        """Their browser has died."""
        self._idle.clear()

    async def empty_caches(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*map(self._empty, idle))

    async def _empty(self, tab: Tab) -> None:
        try:
            async with asyncio.timeout(WIPE_SECONDS):
                await tab.assets.forget()
            self._idle.append(tab)
        except (PlaywrightError, TimeoutError):
            await tab.close()


async def idle_share(seconds: float) -> float:
    """Of all the machine's cores, over the next so many seconds."""
    before = psutil.cpu_times()
    await asyncio.sleep(seconds)
    after = psutil.cpu_times()
    return (after.idle - before.idle) / max(sum(after) - sum(before), seconds)
