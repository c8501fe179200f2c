"""One Chromium, and a pool of tabs that are wiped and used again: a new one costs more than a whole load."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser as PlaywrightBrowser
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright, async_playwright

from gates.capture.asset_fetcher import RESOLVER_RULES, AssetFetcher
from gates.capture.executable import find_browser
from gates.capture.font_check import font_digest
from gates.capture.scheduling import scheduled_as_batch
from gates.capture.tab import UNREACHABLE_PROXY_HOST, WIPE_SECONDS, Profile, Tab
from gates.model.errors import CannotJudge

DISABLED_FEATURES = (
    # A repeated switch replaces Playwright's own list, so what matters of that list is here too.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying"),
    *("Translate", "AimEnabled", "PreconnectToSearch", "AutofillServerCommunication"),
    # Each of these would build a new frame or process for every navigation.
    *("RenderDocument", "ProactivelySwapBrowsingInstance", "BackForwardCache", "SpareRendererForSitePerProcess"),
    *("IsolateSandboxedIframes", "OriginKeyedProcessesByDefault", "CrossOriginOpenerPolicy"),
    # A script compiled on another thread would start at a time that nothing reports.
    "ScriptStreaming",
    # A page that the gateway answers has no address, and would count as public.
    "LocalNetworkAccessChecks",
)
BLINK_SETTINGS = (
    # GIFs and SMIL stay at their first frame, and no image waits to be scrolled to.
    "imageAnimationPolicy=2",
    "lazyLoadEnabled=false",
    # Any part of the page can be pictured as it is. The protocol's captureBeyondViewport would lay the page out at
    # one pixel first, which fires media queries and moves scrollers.
    "mainFrameClipsContent=false",
    "dnsPrefetchingEnabled=false",
    # A desktop has a mouse, or `@media (hover: hover)` would never hold. These too replace Playwright's own.
    *("primaryHoverType=2", "availableHoverTypes=2", "primaryPointerType=4", "availablePointerTypes=4"),
)
V8_FLAGS = (
    # A page is gone before the middle compiler repays its work, and the next page runs the same libraries again.
    *("--no-maglev", "--no-flush-bytecode"),
    # The cores are busy anyway, and a tab would hoard the last hundred pages as garbage.
    *("--single-threaded-gc", "--heap-growing-percent=50"),
)
SWITCHES = (
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
    "--in-process-gpu",
    "--disable-gpu",
    # Frames of any origin stay in the page's process, where one session reaches them all.
    "--disable-site-isolation-trials",
    f"--blink-settings={','.join(BLINK_SETTINGS)}",
    # The same page gives the same pixels, however it was layered and in whatever order it was painted.
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-smooth-scrolling",
    "--disable-quic",
    f"--js-flags={' '.join(V8_FLAGS)}",
)
# A renderer grows with every page that it has shown.
VISITS_PER_TAB = 100
# For each tab at work, two are kept: probes need a sealed one for phones and one for desktops.
OPEN_PER_TAB = 3
PROFILES_PER_PAGE = 8  # two sides, on phones and desktops, sealed and not
ANSWER_SECONDS = 10
SHARED_MEMORY = Path("/dev/shm")
ENOUGH_SHARED_BYTES = 2_000_000_000


def _has_shared_memory() -> bool:
    """Playwright has Chromium share its pictures through the disk, because a container has only 64 MB here."""
    return SHARED_MEMORY.is_dir() and shutil.disk_usage(SHARED_MEMORY).free > ENOUGH_SHARED_BYTES


class Browser:
    def __init__(self, playwright: Playwright, executable: str, tabs: int, requests_per_server: int | None) -> None:
        self._playwright, self.executable = playwright, executable
        self.assets = AssetFetcher(requests_per_server)
        self._chromium: PlaywrightBrowser | None = None
        self._has_lost_driver = False
        self._launching = asyncio.Lock()
        self._tabs, self._slots = tabs, asyncio.Semaphore(tabs)
        self._shares: dict[tuple[Profile, int], asyncio.Semaphore] = {}
        self._most_open = max(tabs * OPEN_PER_TAB, PROFILES_PER_PAGE)
        self._busy: set[Tab] = set()
        self._idle: list[Tab] = []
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
                self._idle.clear()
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
                        ignore_default_args=["--disable-dev-shm-usage"] if _has_shared_memory() else [],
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
        """A tab with no trace of any earlier page. One that met trouble is never used again.

        Where so many profiles are `rivals` for the tabs, each waits for its own share. It would otherwise open more,
        with empty caches and a renderer's memory each, while those of the others stand idle.
        """
        share = self._shares.setdefault((profile, rivals), asyncio.Semaphore(max(self._tabs // rivals, 1)))
        async with share, self._slots:
            chromium = await self.launch()
            tab = next((tab for tab in reversed(self._idle) if tab.profile == profile), None)
            if tab:
                self._idle.remove(tab)
            else:
                tab = await self._open_tab(profile)
            is_clean = False
            self._busy.add(tab)
            try:
                if len(self._busy) + len(self._idle) > self._most_open:
                    await self._idle.pop(0).close()
                yield tab
                is_clean = tab.visits < VISITS_PER_TAB and await tab.wipe()
            except Exception:
                await self.answers(chromium)
                raise
            finally:
                self._busy.remove(tab)
                if is_clean:
                    self._idle.append(tab)
                else:
                    await tab.close()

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
        idle, self._idle = self._idle, []
        self.assets.forget()
        await asyncio.gather(*map(self._empty, idle))

    async def _empty(self, tab: Tab) -> None:
        try:
            async with asyncio.timeout(WIPE_SECONDS):
                await tab.assets.forget()
            self._idle.append(tab)
        except (PlaywrightError, TimeoutError):
            await tab.close()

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
