"""Tries steps on a replay of a load, in a sealed tab, and puts the page back whenever they changed it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from gates.capture.acting import Actor
from gates.capture.archive import Archive
from gates.capture.snapshots import Pictured
from gates.capture.steps import Hands, StepFailed
from gates.capture.tab import Tab
from gates.capture.visit import Visit
from gates.capture.visitor import Visitor
from gates.model.capture import Act, Conditions, Node, Snapshot, State
from gates.model.contract import Step, Viewport

# Effects after which the page is no longer as it was loaded, even if it looks so.
LASTING_EFFECTS = {"cookie", "storage", "history", "error", "request", "socket", "popup"}
# Long enough for a script's hover delay and its animation.
HOVER_MS = 850


class Prober:
    def __init__(
        self, tab: Tab, visitor: Visitor, viewport: Viewport, archive: Archive, conditions: Conditions
    ) -> None:
        self._tab, self._visitor, self._viewport = tab, visitor, viewport
        self._archive, self._conditions = archive, conditions
        self.visit = Visit(tab, visitor, viewport, archive)
        self._actor = Actor(self.visit)
        self._probes: dict[tuple[Step, ...], Act] = {}
        self._nodes: dict[Hashable, Node] = {}
        self._done: tuple[Step, ...] | None = None  # the steps that led to the page's state; None if it is spoilt

    async def start(self) -> Snapshot:
        async with self.visit.guarded():
            await self._load()
            return await self._snapshot(detailed=False, pictured="none")

    async def _snapshot(self, detailed: bool, pictured: Pictured) -> Snapshot:
        """States are kept until all are judged, so the many nodes that they have in common are kept once."""
        snapshot = await self.visit.camera.take_and_resume(detailed, pictured)
        for index, node in enumerate(snapshot.nodes):
            value = node.value if isinstance(node.value, str) else tuple(node.value.items())
            known = self._nodes.setdefault((node.tag, value), node)
            snapshot.nodes[index] = known if known == node else replace(node, tag=known.tag, value=known.value)
        return snapshot

    async def _load(self) -> None:
        await self.visit.open(self._conditions)
        self._actor = Actor(self.visit)
        await self._actor.begin()
        self._done = ()

    async def _reload(self) -> None:
        async with self.visit.guarded():
            await self._tab.leave_page()
        self.visit = Visit(self._tab, self._visitor, self._viewport, self._archive)
        async with self.visit.guarded():
            await self._load()

    async def _call(self, function: str) -> object:
        return await self._tab.call(self._tab.top, "isolated", function)

    async def go_to(self, steps: tuple[Step, ...]) -> None:
        """Brings the page to the state in which an earlier probe left it, or to its start."""
        if self._done == steps:
            return
        if steps:
            probe = self._probes[steps]
            await self.go_to(steps[: -len(probe.targets)])
            async with self.visit.guarded():
                await self._perform(probe.steps, probe.targets)
                self.visit.journal.take()
        else:
            await self._reload()
        async with self.visit.guarded():
            await self._call("rewalk")
        self._done = steps

    async def _perform(self, steps: Sequence[Step], targets: Sequence[int]) -> tuple[int, str | None]:
        first = len(steps) - len(targets)
        for number, (step, node) in enumerate(zip(steps[first:], targets, strict=True), first + 1):
            try:
                await self._actor.perform(number, step, node)
            except StepFailed as error:
                return number, str(error)
        await self._actor.finish()
        return 0, None

    async def probe(
        self, name: str, steps: tuple[Step, ...], targets: tuple[int, ...], *, looks: bool, detailed: bool
    ) -> Act:
        """With `looks`, the state is kept even if the steps changed nothing."""
        before = steps[: -len(targets)]
        await self.go_to(before)
        async with self.visit.guarded():
            await self._call("mark")
            failed_step, failure = await self._perform(steps, targets)
            has_changed = bool(await self._call("hasChanged"))
            states = []
            if (has_changed or looks) and not failure:
                states = [State("", await self._snapshot(detailed, pictured="window"))]
            effects = await self.visit.effects()
        is_spoilt = has_changed or any(effect.kind in LASTING_EFFECTS for effect in effects)
        self._done = None if failure and is_spoilt else steps if is_spoilt or states else before
        act = self._probes[steps] = Act(
            name=name,
            kind="probe",
            viewport=self._viewport.name,
            steps=steps,
            targets=targets,
            effects=effects,
            states=states,
            changed=has_changed,
            failure=failure,
            failed_step=failed_step,
        )
        return act

    async def listened(self) -> dict[int, str]:
        """Which nodes of the last snapshot the page listens to."""
        async with self.visit.guarded():
            await self._tab.call(self._tab.top, "page", "announceListeners")
            found = await self._tab.call(self._tab.top, "isolated", "listenedNodes")
        return {int(node): gesture for node, gesture in found.items()}

    async def provoke_delegates(self) -> None:
        """A click on nothing makes delegated handlers show which selectors they serve."""
        async with self.visit.guarded():
            await self._call("mark")
            self.visit.journal.step = 1
            await self._tab.call(self._tab.top, "page", "provokeDelegates")
            await self.visit.settler.step(0)
            if self.visit.journal.take() or await self._call("hasChanged"):
                self._done = None

    async def look(self, gesture: str, node: int) -> dict[str, str] | None:
        """What hovering over a control, or focusing it, changes in its style. None if it cannot be reached."""
        hands, step = Hands(self.visit), Step("hover", "")
        await self.go_to(())
        async with self.visit.guarded():
            self.visit.journal.step = 1
            await self._call("mark")
            try:
                frame = await hands.reach(step, node)
                before = await self._tab.call(frame, "isolated", "look")
                await self.visit.settler.before_step()
                await (hands.do(step, frame) if gesture == "hover" else self._call("focus"))
                await self.visit.settler.step(HOVER_MS, repaints=False)
                after = await self._tab.call(frame, "isolated", "look")
                await (self._tab.page.mouse.move(-1, -1) if gesture == "hover" else self._call("blur"))
            except StepFailed:
                return None
            if self.visit.journal.take() or await self._call("hasChanged"):
                self._done = None
        return {
            name: value
            for name, value in after.items()
            if before.get(name) != value or (gesture, name) == ("hover", "cursor")
        }
