"""One Chromium, which is started again when it has died."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Browser as PlaywrightBrowser
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright, async_playwright

from gates.capture.asset_fetcher import RESOLVER_RULES, AssetFetcher
from gates.capture.executable import find_browser
from gates.capture.font_check import font_digest
from gates.capture.scheduling import scheduled_as_batch
from gates.capture.switches import SWITCHES, has_shared_memory
from gates.capture.tab import UNREACHABLE_PROXY_HOST, Profile, Tab
from gates.capture.tab_pool import TabPool
from gates.model.errors import CannotJudge

ANSWER_SECONDS = 10


class Browser:
    def __init__(self, playwright: Playwright, executable: str, tabs: int, requests_per_server: int | None) -> None:
        self._playwright, self.executable = playwright, executable
        self.assets = AssetFetcher(requests_per_server)
        self._chromium: PlaywrightBrowser | None = None
        self._has_lost_driver = False
        self._launching = asyncio.Lock()
        self._pool = TabPool(tabs)
        self._fonts: asyncio.Task[str] | None = None
        self.version = ""

    @property
    def name(self) -> str:
        return f"Chromium {self.version}"

    async def fonts(self) -> str:
        """Equal on machines whose fonts draw the same."""
        chromium = await self.launch()
        if not self._fonts or (self._fonts.done() and self._fonts.exception()):
            self._fonts = asyncio.create_task(font_digest(chromium))
        return await asyncio.shield(self._fonts)

    async def launch(self) -> PlaywrightBrowser:
        """The running Chromium; a new one if the last has died."""
        async with self._launching:
            if not (self._chromium and self.is_running(self._chromium)):
                self._chromium = None
                self._pool.abandon()
                if self._has_lost_driver:
                    await self._playwright.stop()
                    self._playwright, self._has_lost_driver = await async_playwright().start(), False
                rules = ",".join(
                    filter(None, [f"MAP {UNREACHABLE_PROXY_HOST} ~NOTFOUND", os.environ.get(RESOLVER_RULES)])
                )
                try:
                    self._chromium = await self._playwright.chromium.launch(
                        executable_path=self.executable,
                        args=[*SWITCHES, f"--host-resolver-rules={rules}"],
                        handle_sigint=False,
                        ignore_default_args=["--disable-dev-shm-usage"] if has_shared_memory() else [],
                    )
                except PlaywrightError as error:
                    cause = error.message.splitlines()[0]
                    raise CannotJudge(f"{self.executable} did not start ({cause}). Run `gates doctor`.") from error
                self.version = self._chromium.version
            return self._chromium

    def is_running(self, chromium: PlaywrightBrowser) -> bool:
        return chromium is self._chromium and chromium.is_connected() and not self._has_lost_driver

    async def answers(self, chromium: PlaywrightBrowser) -> bool:
        """Only asking tells that Playwright's driver has died: its browser still counts as connected."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await (await chromium.new_browser_cdp_session()).detach()
        except TimeoutError:
            return False
        except Exception:  # some versions of Playwright raise no error of their own for it
            self._has_lost_driver |= chromium is self._chromium
            return False
        return True

    @asynccontextmanager
    async def tab(self, profile: Profile, rivals: int = 1) -> AsyncIterator[Tab]:
        """A tab with no trace of any earlier page. `rivals` is how many profiles are at work in equal measure."""
        async with self._pool.turn(profile, rivals):
            chromium = await self.launch()
            async with self._pool.lending(self._pool.take(profile) or await self._open_tab(profile)) as tab:
                try:
                    yield tab
                except Exception:
                    await self.answers(chromium)
                    raise

    async def _open_tab(self, profile: Profile) -> Tab:
        chromium = await self.launch()
        try:
            return await Tab.open(chromium, profile)
        except PlaywrightError:
            await self.answers(chromium)
            # A browser that is dying may still count as connected.
            with suppress(PlaywrightError):
                await chromium.close()
        try:
            return await Tab.open(await self.launch(), profile)
        except PlaywrightError as error:
            raise CannotJudge("The browser crashed while opening a tab. Run `gates doctor`.") from error

    async def forget(self) -> None:
        """Drops every cache, so that a browser that stays open sees edits."""
        self.assets.forget()
        await self._pool.empty_caches()

    async def close(self) -> None:
        if self._chromium:
            with suppress(PlaywrightError):
                await self._chromium.close()
        await self._playwright.stop()
        await self.assets.close()


def _unless_driver_is_gone(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Ctrl-C reaches Playwright's driver too, and each call that it leaves unanswered would be logged."""
    if not any(sign in str(context.get("exception")) for sign in ("reading from the driver", "has been closed")):
        loop.default_exception_handler(context)


@asynccontextmanager
async def open_browser(
    setting: str | None = None, tabs: int = 4, requests_per_server: int | None = None
) -> AsyncIterator[Browser]:
    asyncio.get_running_loop().set_exception_handler(_unless_driver_is_gone)
    with scheduled_as_batch():
        async with async_playwright() as playwright:
            executable = find_browser(setting, playwright.chromium.executable_path)
            browser = Browser(playwright, executable, tabs, requests_per_server)
            try:
                await browser.launch()
                yield browser
            finally:
                await browser.close()
