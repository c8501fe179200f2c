"""A browser that stays open between calls."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TypeVar

from gates.capture.browser import Browser, open_browser
from gates.model.project import Project
from gates.run.capacity import tabs_for
from gates.run.verifier import Verifier

T = TypeVar("T")


class WarmBrowser:
    def __init__(self) -> None:
        self._stack, self._turn = AsyncExitStack(), asyncio.Lock()
        self._browser: Browser | None = None
        self._settings: object = None

    async def use(self, project: Project, work: Callable[[Verifier], Awaitable[T]]) -> T:
        # The SDK cancels a call again at every await, which would cut short the wiping of its tabs.
        return await asyncio.shield(self._use(project, work))

    async def _use(self, project: Project, work: Callable[[Verifier], Awaitable[T]]) -> T:
        async with self._turn:
            settings = project.browser, tabs_for(project), project.requests_per_server
            if not self._browser or settings != self._settings:
                await self.close()
                self._browser = await self._stack.enter_async_context(open_browser(*settings))
                self._settings = settings
            # No cache, session or contract of an earlier call may stand between an edit and its verdict.
            await self._browser.forget()
            return await work(Verifier(self._browser, project))

    async def close(self) -> None:
        self._browser = None
        await self._stack.aclose()
