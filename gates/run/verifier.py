"""Verifies pages with one open browser."""

from __future__ import annotations

import gc
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from gates.capture.browser import Browser, open_browser
from gates.capture.observer import Observer
from gates.capture.secrets import Secrets
from gates.capture.sign_in import Sessions
from gates.contract import list_pages, load_contract
from gates.evidence.verdict import Judgement
from gates.model.contract import SIDES, Contract
from gates.model.errors import CannotJudge, UsageError
from gates.model.evidence import Recording
from gates.model.project import Project
from gates.run.blank import blank_evidence
from gates.run.page import PageRun
from gates.run.recorded import RecordedSide, check_fit
from gates.run.sides import Sides
from gates.store.recordings import RecordingFile, recording_path


class OtherPages(Mapping[str, str]):
    """Each contract's pair of URLs is a route for every page. They are read only once a link fits no other route."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _pairs(self) -> dict[str, str]:
        pairs = {}
        for page in list_pages(self._project) if self._project.contracts.is_dir() else ():
            # A mistake in another contract is reported when that page is verified.
            with suppress(UsageError):
                contract = load_contract(self._project, page)
                pairs[contract.legacy.url] = contract.migrated.url
        return pairs

    def __getitem__(self, legacy_url: str) -> str:
        return self._pairs[legacy_url]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)


class Verifier:
    def __init__(self, browser: Browser, project: Project) -> None:
        collect_garbage_rarely()
        self.browser, self.project = browser, project
        self._sessions = Sessions(browser)
        self._other_pages = OtherPages(project)

    def sides(self, contract: Contract) -> Sides:
        secrets = Secrets()
        legacy, migrated = (Observer(self.browser, self._sessions, contract, side, secrets) for side in SIDES)
        return Sides(legacy, migrated, starts_detailed=bool(contract.allowances))

    async def play_recording(self, sides: Sides, contract: Contract) -> Recording | None:
        """Puts the page's recording, if it has one, in the legacy side's place."""
        if not (path := recording_path(self.project, contract.page)).exists():
            return None
        recording = RecordingFile(path)
        check_fit(recording, contract, self.browser.name, await self.browser.fonts())
        sides.legacy, sides.recorded = RecordedSide(recording), recording.manifest.conditions
        age = datetime.now(UTC) - datetime.fromisoformat(recording.manifest.recorded_at)
        return Recording(recording.manifest.recorded_at, round(age / timedelta(days=1), 1))

    async def verify(self, contract: Contract, *, fresh: bool = False) -> Judgement:
        sides = self.sides(contract)
        try:
            recording = None if fresh else await self.play_recording(sides, contract)
        except CannotJudge as error:
            return Judgement(blank_evidence(contract, str(error)))
        if isinstance(sides.legacy, Observer):
            sides.legacy.live_sides = sides.migrated.live_sides = len(SIDES)
        judgement = await PageRun(contract, sides, self._other_pages).verify()
        judgement.evidence = replace(judgement.evidence, browser=self.browser.name, recording=recording)
        return judgement


def collect_garbage_rarely() -> None:
    """A page's tree is many small objects that all stay alive. Python would search them again every 700 more."""
    young = gc.get_threshold()[0]
    gc.set_threshold(max(young, 100_000), 2, 2)


@asynccontextmanager
async def open_verifier(project: Project, tabs: int = 4) -> AsyncIterator[Verifier]:
    async with open_browser(project.browser, tabs, project.requests_per_server) as browser:
        yield Verifier(browser, project)
