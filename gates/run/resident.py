"""An open verifier for synchronous callers: a worker process, a Dask worker, a Python session or the loop."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from threading import Event
from typing import Any, TypeVar

from gates.model.contract import Contract
from gates.model.project import Project
from gates.run.attempt import Attempt, attempt
from gates.run.background import Background
from gates.run.capacity import tabs_for
from gates.run.verifier import Verifier, open_verifier

T = TypeVar("T")


class Resident:
    """Any thread may submit pages, and they run side by side."""

    def __init__(self, project: Project) -> None:
        self._is_ready = Event()
        self._under_way: set[asyncio.Future[Any]] = set()
        self._background = Background(self._keep_open(project), on_end=self._is_ready.set)
        try:
            self._is_ready.wait()
        except BaseException:  # such as Ctrl-C, which must leave no browser behind
            self.close()
            raise
        self._background.check()

    async def _keep_open(self, project: Project) -> None:
        async with open_verifier(project, tabs_for(project)) as self._verifier:
            self._is_ready.set()
            try:
                await asyncio.Future()
            finally:
                for task in self._under_way:
                    task.cancel()
                await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _do(self, work: Callable[[Verifier], Awaitable[T]]) -> T:
        task = asyncio.ensure_future(work(self._verifier))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return await task

    def start(self, work: Callable[[Verifier], Awaitable[T]]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._do(work), self._background.loop)

    def submit(self, contract: Contract, *, fresh: bool) -> Future[Attempt]:
        return self.start(lambda verifier: attempt(verifier, contract, fresh=fresh))

    def forget(self) -> None:
        """Drops the browser's caches, so that the next page sees any edit."""
        self.start(lambda verifier: verifier.browser.forget()).result()

    def close(self) -> None:
        self._background.stop()
