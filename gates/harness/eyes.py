"""All that the loop asks of a browser. Each call starts with empty caches, so that none can hide an edit."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from urllib.parse import urlsplit

from msgspec import Struct

from gates.checks.guards import check_oracle
from gates.dom.patterns import url_matches
from gates.model.capture import Conditions, Load
from gates.model.contract import Contract, Scenario
from gates.model.errors import CannotJudge
from gates.model.evidence import Evidence
from gates.model.project import Project
from gates.presets import PRESET
from gates.run import batch
from gates.run.capacity import shares_of
from gates.run.resident import Resident
from gates.run.sides import Oracle
from gates.run.verifier import Verifier

T = TypeVar("T")
# As in jquery-1.12.4.min.js, swiper@8.4.7/, /jquery/3.7.1/ and the banner "jQuery v1.12.4".
LIBRARY = re.compile(r"([a-z][a-z.-]*?)(?: JavaScript Library)?(?:[-@/]v?| v)(\d+(?:\.\d+)+)", re.IGNORECASE)
BANNER_BYTES = 200


class Legacy(Struct, frozen=True):
    load: Load
    libraries: tuple[str, ...]  # "jquery@1.12.4"


class Eyes:
    _browser: Resident | None = None

    def close(self) -> None:
        """Also before another's command runs, which may end every browser and Node process. A later call reopens."""
        if browser := self._browser:
            self._browser = None
            browser.close()

    def _with_browser(self, project: Project, work: Callable[[Verifier], Awaitable[T]]) -> T:
        self._browser = self._browser or Resident(project)
        self._browser.forget()
        # A new verifier knows no session or contract of an earlier call.
        return self._browser.start(lambda earlier: work(Verifier(earlier.browser, project))).result()

    def verify(self, project: Project, contracts: Sequence[Contract], *, fresh: bool = True) -> list[Evidence]:
        if len(shares_of(project, len(contracts))) > 1:
            return list(batch.verify(contracts, project, fresh=fresh))
        results: list[Evidence] = []
        self._with_browser(project, lambda verifier: batch.verify_on(verifier, contracts, results.append, fresh=fresh))
        return results

    def legacy(self, project: Project, contract: Contract) -> Legacy:
        async def look(verifier: Verifier) -> Legacy:
            load = await _look_at(verifier.sides(contract).legacy, contract)
            check_oracle(contract, load)
            texts = []
            for url in load.document.scripts:
                texts.append(urlsplit(url).path)
                if url.startswith(f"{contract.legacy.base}/"):
                    answer = await verifier.browser.assets.asset(url, {}, contract.trust_certificates)
                    texts += [answer.body[:BANNER_BYTES].decode(errors="replace")] if answer else []
            return Legacy(load, libraries_in(texts))

        return self._with_browser(project, look)

    def failures_on_legacy(self, project: Project, contract: Contract, scenarios: Sequence[Scenario]) -> list[str]:
        async def play(verifier: Verifier) -> list[str]:
            legacy, conditions = verifier.sides(contract).legacy, Conditions.now()
            viewports = {viewport.name: viewport for viewport in contract.viewports}
            acts = [
                await legacy.play(scenario, viewports.get(scenario.viewport or "", contract.viewports[0]), conditions)
                for scenario in scenarios
            ]
            return [
                f'"{act.name}" fails on the legacy page at step {act.failed_step}: {act.failure}'
                for act in acts
                if act.failure
            ]

        return self._with_browser(project, play)

    def served(self, project: Project, contracts: Sequence[Contract]) -> dict[str, str]:
        """What `served_digests` would give for each page, from one load of its migrated side."""

        async def look(verifier: Verifier) -> dict[str, str]:
            digests = {}
            for contract in contracts:
                try:
                    document = (await _look_at(verifier.sides(contract).migrated, contract)).document
                except CannotJudge:
                    continue
                digests[contract.page] = f"{document.digest} {document.assets_digest}"
            return digests

        return self._with_browser(project, look)

    def is_live(self, project: Project, contract: Contract) -> bool:
        """Whether the migrated side is a development server, which reads the files anew."""
        load = self._with_browser(project, lambda verifier: _look_at(verifier.sides(contract).migrated, contract))
        return any(url_matches(url, PRESET.live_clients) for url in load.document.scripts)


def served_digests(evidence: Evidence) -> str:
    served = evidence.served.get("migrated")
    return f"{served.digest} {served.assets_digest}" if served else ""


def libraries_in(texts: Sequence[str]) -> tuple[str, ...]:
    found = (match for text in texts for match in LIBRARY.finditer(text))
    return tuple(dict.fromkeys(f"{match[1].lower()}@{match[2]}" for match in found))


async def _look_at(side: Oracle, contract: Contract) -> Load:
    return await side.load(contract.viewports[0], Conditions.now(), detailed=False, pictured="none")
