"""Takes a snapshot of a settled page: every frame's nodes as one list, and the pictures."""

from __future__ import annotations

import asyncio
import hashlib
import re
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace
from playwright.async_api import Cookie, Request

from gates.capture.gateway import Gateway
from gates.capture.pictures import Scroller, page_pictures, scroller_pictures, window_picture
from gates.capture.sheets import project_path, read_rules
from gates.capture.tab import Frame, FrameGone, Tab, World
from gates.capture.traffic import Traffic
from gates.capture.visitor import Visitor
from gates.dom import styles
from gates.dom.assets import is_static_asset, may_be_animated
from gates.dom.urls import codec_for, origin_of
from gates.model.capture import FRAME_DOCUMENT, Flag, Image, Node, Snapshot
from gates.presets import PRESET

Pictured = Literal["all", "window", "none"]
MOST_NODES = 200_000
MOST_DEPTH = 400
# Half of an emoji, as a cut title leaves it, is valid in a page and not in JSON.
LONE_SURROGATE = re.compile(r"(?<!\\)((?:\\\\)*)\\ud[89a-f][\da-f]{2}")
LOSSY = re.compile(rb"\xff\xd8|RIFF....WEBP|....ftypavi|data:image/(jpeg|webp|avif)", re.DOTALL)
_decode = msgspec.json.Decoder(Snapshot).decode


class Camera:
    def __init__(self, tab: Tab, visitor: Visitor, traffic: Traffic, gateway: Gateway) -> None:
        self._tab, self._visitor, self._traffic, self._gateway = tab, visitor, traffic, gateway
        self._properties = [*styles.PROPERTIES, *styles.properties_named_in(visitor.contract)]
        self.cookies: list[Cookie] = []  # at the last snapshot

    async def take(self, detailed: bool, pictured: Pictured = "all") -> Snapshot:
        tab = self._tab
        self.cookies, parents, _ = await asyncio.gather(
            tab.page.context.cookies(), tab.parents(), self._in_frames("page", "hide", True)
        )
        self._visitor.secrets.add_sessions(self.cookies)
        page = await self._read(tab.top, detailed, None)
        scrollers = _scrollers(page, tab.top, 0)
        offsets = {tab.top: 0}
        for frame, parent in parents.items():
            with suppress(FrameGone):
                owner = (await tab.call_on_owner(frame, parent, "place"))["node"] if parent in offsets else -1
                if owner < 0 or not page.nodes[owner := owner + offsets[parent]].box:
                    continue
                x, y = await tab.corner_of(frame, parents)
                corner = (x + page.scroll[0], y + page.scroll[1])
                inner = await self._read(frame, detailed, corner)
                offsets[frame] = len(page.nodes) + 1
                scrollers += [Scroller(owner, frame, -1, corner), *_scrollers(inner, frame, offsets[frame])]
                _graft(page, inner, owner)
        if pictured == "all":
            page.pictures.extend(await page_pictures(tab, page))
            page.pictures.extend(await scroller_pictures(tab, page, scrollers, parents))
        elif pictured == "window":
            page.pictures.extend(await window_picture(tab, page))
        return page

    async def take_and_resume(self, detailed: bool, pictured: Pictured = "all") -> Snapshot:
        """For a page that goes on: it sees scrolling, resizing and its own changes again afterwards."""
        page = await self.take(detailed, pictured)
        await self._in_frames("isolated", "splitTexts")
        await self._in_frames("page", "hide", False)
        return page

    async def _in_frames(self, world: World, function: str, *arguments: object) -> None:
        calls = (self._tab.call(frame, world, function, *arguments) for frame in self._tab.frames.values())
        await asyncio.gather(*calls, return_exceptions=True)

    async def _read(self, frame: Frame, detailed: bool, corner: tuple[float, float] | None) -> Snapshot:
        options = {
            "properties": self._properties,
            "quickCount": len(styles.QUICK),
            "unseenCount": len(styles.QUICK) + len(styles.UNSEEN),
            "asWritten": styles.AS_WRITTEN,
            "detailed": detailed,
            "corner": corner,
            "mostNodes": MOST_NODES,
            "mostDepth": MOST_DEPTH,
        }
        text = await self._tab.call(frame, "isolated", "snapshot", options)
        if text is None:
            raise FrameGone
        page = replace(_decode(_whole_characters(text)), properties=self._properties, detailed=detailed)
        page = await (self._add_details(frame, page) if detailed else self._add_unseen_images(page))
        secrets = self._visitor.secrets
        return (
            secrets.scrub(page)
            if secrets.occur_in(text + (repr((page.rules, list(page.images))) if detailed else ""))
            else page
        )

    async def _add_unseen_images(self, page: Snapshot) -> Snapshot:
        unseen = _unseen_images(page)
        for request in self._traffic.loaded("image") if unseen else ():
            if request.url in unseen:
                page.images[request.url] = Image(await self._traffic.digest(request, self._visitor.assets.digests))
        return page

    async def _add_details(self, frame: Frame, page: Snapshot) -> Snapshot:
        sheets, images = await asyncio.gather(self._bodies("stylesheet"), self._bodies("image"))
        texts = {url: body.decode(errors="replace") for url, body in sheets.items()}
        foreign = {url: text for url, text in texts.items() if origin_of(url) != origin_of(frame.origin)}
        found, sizes = await asyncio.gather(
            self._tab.call(frame, "isolated", "rules", foreign), self._tab.call(frame, "isolated", "imageSizes")
        )
        document = self._gateway.documents.get(frame.id)
        html = document.body.decode(codec_for(page.charset), "replace") if document else ""
        rules, matches = read_rules(_whole_characters(found), texts, html, page.url)
        digests = {url: _digest(url.encode()) for url in sizes if url.startswith("data:")}
        digests |= {url: _digest(body) for url, body in images.items() if body}
        described, unseen = {}, _unseen_images(page)
        for url in digests | sizes:
            width, height = sizes.get(url, (0, 0))
            is_lossy = bool(LOSSY.match(images.get(url, url.encode())))
            described[url] = Image(
                digests.get(url, ""), width, height, is_lossy, images.get(url, b"") * (url in unseen)
            )
        return replace(page, rules=rules, matches=matches, images=described, sources=_sources(page))

    async def _body(self, request: Request) -> bytes:
        """The browser does not always keep the body of a file that it took from its cache."""
        body = await self._traffic.body(request)
        if body or not (request.url.startswith("http") and is_static_asset(request.url)):
            return body
        answer = await self._visitor.asset(request.url, await request.all_headers())
        return answer.body if answer and answer.status == 200 else b""

    async def _bodies(self, resource_type: str) -> dict[str, bytes]:
        requests = self._traffic.loaded(resource_type)
        bodies = {}
        for request, body in zip(requests, await asyncio.gather(*map(self._body, requests)), strict=True):
            bodies[request.url] = body
            while request.redirected_from:
                request = request.redirected_from
                bodies[request.url] = body
        return bodies


def _whole_characters(json_text: str) -> str:
    return LONE_SURROGATE.sub(r"\1\\ufffd", json_text) if "\\ud" in json_text else json_text


def _unseen_images(page: Snapshot) -> set[str]:
    """Such as a carousel's later slides, what a closed tab holds, and a GIF's later frames."""
    images = (
        (node, node.value.get("src", "")) for node in page.nodes if node.tag == "img" and isinstance(node.value, dict)
    )
    return {url for node, url in images if not node.box or node.flags & Flag.CLIPPED or may_be_animated(url)}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _scrollers(page: Snapshot, frame: Frame, offset: int) -> list[Scroller]:
    nodes = enumerate(page.nodes)
    return [Scroller(offset + i, frame, i, node.box[:2]) for i, node in nodes if node.flags & Flag.SCROLLS and node.box]


def _sources(page: Snapshot) -> dict[int, str]:
    if not PRESET.source_attributes:
        return {}
    file, position = PRESET.source_attributes
    return {
        index: f"{project_path(node.value[file])}:{node.value.get(position, '').split(':')[0]}"
        for index, node in enumerate(page.nodes)
        if isinstance(node.value, dict) and file in node.value
    }


def _graft(page: Snapshot, inner: Snapshot, owner: int) -> None:
    """Appends a frame's snapshot to the page's, under the element that holds the frame."""
    page.nodes.append(Node(owner, FRAME_DOCUMENT, {}))
    nodes, styles, rules = len(page.nodes), len(page.styles), len(page.rules)
    page.nodes.extend(
        replace(node, parent=node.parent + nodes, style=node.style + styles if node.style >= 0 else -1)
        for node in inner.nodes
    )
    page.styles.extend(inner.styles)
    page.pseudos.extend(
        replace(pseudo, node=pseudo.node + nodes, style=pseudo.style + styles) for pseudo in inner.pseudos
    )
    page.rules.extend(inner.rules)
    page.matches.extend(
        replace(m, rule=m.rule + rules, nodes=[node + nodes for node in m.nodes]) for m in inner.matches
    )
    page.images.update(inner.images)
    page.sources.update({node + nodes: source for node, source in inner.sources.items()})
