"""The legacy side, played from a recording."""

from __future__ import annotations

import hashlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gates.capture.exploration import Budget
from gates.capture.snapshots import Pictured
from gates.capture.trail import Trail
from gates.dom.styles import QUICK, UNSEEN, properties_named_in
from gates.model.capture import Act, Conditions, Exploration, Load
from gates.model.contract import Contract, Scenario, Viewport
from gates.model.errors import CannotJudge
from gates.store.recordings import RecordingFile

# Allowances and routes are not among these, so accepting a finding keeps a recording good.
CAPTURE_KEYS = (
    *("viewports", "user_agent", "locale", "timezone", "dark_mode", "bridge", "bridge_replies", "settle_ms"),
    *("explore", "probes", "read_only", "mocks", "reset"),
)


def capture_settings(contract: Contract) -> dict[str, str]:
    def portable(scenario: Scenario) -> object:
        file, _, function = (scenario.script or "").rpartition(":")
        return replace(scenario, script=file and function + Path(file).read_text("utf-8-sig"))

    site = contract.legacy
    settings = {key: getattr(contract, key) for key in CAPTURE_KEYS} | {
        "legacy": site.url,
        "credentials": (site.cookies, site.headers, site.basic_auth, bool(site.sign_in)),
        "scenarios": [portable(scenario) for scenario in contract.scenarios],
        "tolerated properties": properties_named_in(contract),
    }
    return {
        key: hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
        for key, value in settings.items()
    }


def check_fit(recording: RecordingFile, contract: Contract, browser: str, fonts: str) -> None:
    manifest = recording.manifest
    changed = [key for key, digest in capture_settings(contract).items() if manifest.settings.get(key) != digest]
    if manifest.browser != browser:
        reason = f"another browser ({manifest.browser}, and this is {browser})"
    elif manifest.fonts != fonts:
        reason = "other fonts than this machine has"
    elif changed:
        reason = f"another contract (changed: {', '.join(changed)})"
    else:
        return
    raise CannotJudge(
        f"{recording.path.name} was recorded with {reason}. Run `gates record {contract.page}`, or use --fresh."
    )


def part_name(kind: str, name: str, conditions: Conditions) -> str:
    return f"{kind} {name} {conditions.epoch_ms}"


def as_quick(load: Load) -> Load:
    """All that an equal page needs of a detailed load, at a fraction of the cost of decoding."""
    styles = [values[: len(QUICK) + len(UNSEEN)] for values in load.snapshot.styles]
    return replace(load, snapshot=replace(load.snapshot, detailed=False, styles=styles, rules=[], matches=[]))


class RecordedSide:
    """Answers as the live `Observer` did."""

    def __init__(self, recording: RecordingFile) -> None:
        self._recording = recording

    async def load(
        self, viewport: Viewport, conditions: Conditions, detailed: bool, pictured: Pictured = "all"
    ) -> Load:
        return self._recording.read(part_name("load" if detailed else "quick load", viewport.name, conditions), Load)

    async def play(self, scenario: Scenario, viewport: Viewport, conditions: Conditions) -> Act:
        return self._recording.read(part_name("scenario", scenario.name, conditions), Act)

    async def explore(
        self, viewport: Viewport, conditions: Conditions, budget: Budget, detailed: bool, trail: Trail
    ) -> Exploration:
        whole = self._recording.read(part_name("probes", viewport.name, conditions), Exploration)
        trail.begin(whole)
        return whole

    async def follow(
        self, trail: Trail, viewport: Viewport, conditions: Conditions, detailed: bool, keeps_states: bool = False
    ) -> Exploration:
        whole = self._recording.read(part_name("probe states", viewport.name, conditions), Exploration)
        wanted = {probe.steps async for probe in trail.probes()}
        return replace(whole, probes=[probe for probe in whole.probes if probe.steps in wanted], looks={})
