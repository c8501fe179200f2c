"""A page in a browser context of its own, with the two script worlds of each of its frames."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct
from playwright.async_api import Browser, CDPSession, Page, ProxySettings
from playwright.async_api import Error as PlaywrightError

from gates.capture.asset_memory import AssetMemory
from gates.capture.page_scripts import ISOLATED_WORLD, REPORT_BINDING, isolated_script
from gates.dom.urls import origin_of
from gates.model.contract import Side, Viewport
from gates.model.errors import CannotJudge

Json = dict[str, Any]
World = Literal["page", "isolated"]

UNREACHABLE_PROXY_HOST = "sealed.gates.invalid"
PHONE_AGENT = (
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Mobile Safari/537.36"
)
DESKTOP_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
# The page is laid out at full size, but one pixel of it is painted until a picture is wanted.
ONE_PIXEL = {"x": 0, "y": 0, "width": 1, "height": 1, "scale": 1}
STORAGE_TYPES = "local_storage,indexeddb,cache_storage,service_workers,file_systems"
WIPE_SECONDS = 5
# Collecting garbage costs about as much as a load.
VISITS_WORTH_SHRINKING = 5
GONE = (
    "Cannot find context",
    "context was destroyed",
    "navigated or closed",
    "uniqueContextId not found",
    "was collected",
)


class Profile(Struct, frozen=True):
    """What is fixed for a tab's life. A sealed tab has no route to any server: only the gateway answers it."""

    side: Side
    locale: str
    timezone: str
    dark_mode: bool
    trusts_certificates: bool
    sealed: bool
    is_phone: bool  # once told about touch, even to turn it off, a tab has no mouse any more


class FrameGone(Exception):
    """The frame navigated or was removed during a call."""


@dataclass(eq=False)
class Frame:
    """One document. A navigation replaces it with a new `Frame`."""

    id: str
    origin: str
    page_context: Json
    isolated_context: Json | None = None


class Tab:
    def __init__(self, profile: Profile, page: Page, session: CDPSession, major_version: str) -> None:
        self.profile, self.page, self.session, self._major_version = profile, page, session, major_version
        self.frames: dict[str, Frame] = {}
        self.assets = AssetMemory(session)
        self.top_id = ""
        self.visits = self._visits_when_shrunk = 0
        self.is_reusable = True
        self.has_pointer = False
        self._origins: set[str] = set()
        self._settings: dict[str, Json] = {}
        self._script: tuple[str, str] | None = None
        self._listeners: list[tuple[Any, str, Callable[..., Any]]] = []
        session.on("Runtime.executionContextCreated", self._add_context)
        session.on("Runtime.executionContextDestroyed", self._remove_context)
        session.on("Runtime.executionContextsCleared", lambda _: self.frames.clear())
        session.on("Page.frameDetached", self._remove_frame)

    @classmethod
    async def open(cls, chromium: Browser, profile: Profile) -> Tab:
        no_route: ProxySettings = {"server": f"http://{UNREACHABLE_PROXY_HOST}", "bypass": "<-loopback>"}
        context = await chromium.new_context(
            no_viewport=True,
            locale=profile.locale,
            timezone_id=profile.timezone,
            color_scheme="dark" if profile.dark_mode else "light",
            ignore_https_errors=profile.trusts_certificates,
            accept_downloads=False,
            proxy=no_route if profile.sealed else None,
        )
        page = await context.new_page()
        tab = cls(profile, page, await context.new_cdp_session(page), chromium.version.split(".")[0])
        tree, *_ = await asyncio.gather(
            tab.send("Page.getFrameTree"),
            tab.send("Page.enable"),
            tab.send("Runtime.enable"),
            tab.send("Runtime.addBinding", name=REPORT_BINDING),
            tab.send("Animation.setPlaybackRate", playbackRate=0),
            tab.send("Page.addScriptToEvaluateOnNewDocument", source=isolated_script(), worldName=ISOLATED_WORLD),
        )
        if profile.is_phone:
            await tab.send("Emulation.setTouchEmulationEnabled", enabled=True)
        tab.top_id = tree["frameTree"]["frame"]["id"]
        return tab

    async def send(self, method: str, **parameters: Any) -> Json:
        return await self.session.send(method, parameters)

    async def set(self, method: str, **parameters: Any) -> None:
        """Sends a setting unless it already holds."""
        if self._settings.get(method) != parameters:
            self._settings[method] = parameters
            await self.send(method, **parameters)

    def listen(self, emitter: Any, event: str, listener: Callable[..., Any]) -> None:
        """Until the next load in this tab."""
        emitter.on(event, listener)
        self._listeners.append((emitter, event, listener))

    def stop_listening(self) -> None:
        for emitter, event, listener in self._listeners:
            emitter.remove_listener(event, listener)
        self._listeners.clear()

    async def prepare(self, viewport: Viewport, user_agent: str | None, script: str) -> None:
        self.visits += 1
        agent = viewport.user_agent or user_agent or (PHONE_AGENT if viewport.is_phone else DESKTOP_AGENT)
        await asyncio.gather(
            self.set(
                "Emulation.setDeviceMetricsOverride",
                width=viewport.width,
                height=viewport.height,
                screenWidth=viewport.width,
                screenHeight=viewport.height,
                deviceScaleFactor=viewport.ratio,
                mobile=viewport.is_phone,
                viewport=ONE_PIXEL,
            ),
            self.set(
                "Emulation.setUserAgentOverride",
                userAgent=agent.replace("Chrome/{}", f"Chrome/{self._major_version}"),
                acceptLanguage=self.profile.locale,
            ),
            self.install(script),
        )

    async def install(self, source: str) -> None:
        if self._script and self._script[0] == source:
            return
        if self._script:
            await self.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._script[1])
        self._script = source, (await self.send("Page.addScriptToEvaluateOnNewDocument", source=source))["identifier"]

    def _add_context(self, event: Json) -> None:
        context = event["context"]
        about = context.get("auxData", {})
        if about.get("isDefault"):
            self.frames[about["frameId"]] = Frame(about["frameId"], context["origin"], context)
            if context["origin"].startswith("http"):
                self._origins.add(origin_of(context["origin"]))
        elif context["name"] == ISOLATED_WORLD and (frame := self.frames.get(about.get("frameId"))):
            frame.isolated_context = context

    def _remove_context(self, event: Json) -> None:
        for frame in list(self.frames.values()):
            if frame.page_context["uniqueId"] == event.get("executionContextUniqueId"):
                del self.frames[frame.id]

    def _remove_frame(self, event: Json) -> None:
        self.frames.pop(event["frameId"], None)

    @property
    def top(self) -> Frame:
        if self.top_id not in self.frames:
            raise FrameGone
        return self.frames[self.top_id]

    async def call(self, frame: Frame, world: World, function: str, *arguments: Any) -> Any:
        """Calls one of the `api` functions of scripts/."""
        context = frame.page_context if world == "page" else frame.isolated_context
        if not context:
            raise FrameGone
        expression = f"globalThis.__gates?.{function}(...{json.dumps(arguments)})"
        return await self._run("Runtime.evaluate", expression=expression, uniqueContextId=context["uniqueId"])

    async def call_on_owner(self, frame: Frame, parent: Frame, function: str) -> Any:
        """Calls an isolated function of `parent` with the element that holds `frame`."""
        if not parent.isolated_context:
            raise FrameGone
        try:
            owner = (await self.send("DOM.getFrameOwner", frameId=frame.id))["backendNodeId"]
            node = await self.send(
                "DOM.resolveNode", backendNodeId=owner, executionContextId=parent.isolated_context["id"]
            )
        except PlaywrightError as error:
            raise FrameGone from error
        declaration = f"function () {{ return __gates.{function}(this) }}"
        return await self._run(
            "Runtime.callFunctionOn", objectId=node["object"]["objectId"], functionDeclaration=declaration
        )

    async def _run(self, method: str, **parameters: Any) -> Any:
        try:
            answer = await self.send(method, returnByValue=True, awaitPromise=True, **parameters)
        except PlaywrightError as error:
            if any(sign in error.message for sign in GONE):
                raise FrameGone from error
            raise
        if thrown := answer.get("exceptionDetails"):
            description = thrown.get("exception", {}).get("description", thrown["text"])
            raise CannotJudge(f"it could not be read: {description.splitlines()[0].removeprefix('RangeError: ')}")
        return answer["result"].get("value")

    async def parents(self) -> dict[Frame, Frame]:
        """The parent of each frame below the top, outer frames first."""
        if len(self.frames) < 2:
            return {}
        found, trees = {}, [(await self.send("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            for child in tree.get("childFrames", []):
                inner, outer = self.frames.get(child["frame"]["id"]), self.frames.get(tree["frame"]["id"])
                if inner and outer:
                    found[inner] = outer
                    trees.append(child)
        return found

    async def corner_of(self, frame: Frame, parents: dict[Frame, Frame]) -> tuple[float, float]:
        """Where a frame's viewport begins in the top frame's."""
        x = y = 0.0
        while parent := parents.get(frame):
            left, top = (await self.call_on_owner(frame, parent, "place"))["corner"]
            x, y, frame = x + left, y + top, parent
        return x, y

    async def leave_page(self) -> None:
        """Silences the page, and removes what it stored. Its timers never run again."""
        self.stop_listening()
        await asyncio.gather(
            *(self.call(frame, "page", "leave") for frame in self.frames.values()), return_exceptions=True
        )
        await asyncio.gather(
            self.page.context.clear_cookies(),
            *(self.send("Storage.clearDataForOrigin", origin=o, storageTypes=STORAGE_TYPES) for o in self._origins),
        )
        if self.has_pointer:
            self.has_pointer = False
            await self.page.mouse.move(-1, -1)

    async def wipe(self, *, shrinks: bool) -> bool:
        """Tells whether the tab is as good as new. Session storage of an origin that was left cannot be reached."""
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(WIPE_SECONDS):
                reachable = {origin_of(frame.origin) for frame in self.frames.values()}
                is_alone = len(self.page.context.pages) == 1 and not self.page.workers
                is_whole = self.is_reusable and self._origins <= reachable and is_alone
                await self.leave_page()
                self._origins.clear()
                if shrinks and is_whole and self.visits - self._visits_when_shrunk >= VISITS_WORTH_SHRINKING:
                    self._visits_when_shrunk = self.visits
                    await self.send("HeapProfiler.collectGarbage")
                return is_whole
        return False

    async def close(self) -> None:
        self.stop_listening()
        with suppress(PlaywrightError):
            await self.page.context.close()
