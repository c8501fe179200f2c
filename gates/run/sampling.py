"""Judges a page's load, and loads it again where that is needed to tell a difference from noise."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from gates.evidence.judging import judge_load, variation
from gates.evidence.noise import Noise
from gates.evidence.states import NEEDS_DETAIL, Outcome, Terms
from gates.model.capture import Conditions, Load
from gates.model.contract import Viewport
from gates.run.sides import Sides, both

SAMPLES_IF_STEADY = 2
SAMPLES_IF_VARYING = 6
# More spots than this changing at once, and then holding still, is new data and not noise.
MOST_SPOTS_OF_NOISE = 6
NEVER_NOISE = ("leans-on-legacy", "page-status", "page-redirects", "script-forbidden", "directive-open")


@dataclass
class Judged:
    outcome: Outcome
    terms: Terms
    legacy: Load
    migrated: Load
    conditions: Conditions


class LoadSampler:
    def __init__(self, sides: Sides, viewport: Viewport, terms_for: Callable[[Load, Load], Terms]) -> None:
        self._sides, self._viewport, self._terms_for = sides, viewport, terms_for
        self._conditions = sides.conditions()

    async def judge(self) -> Judged:
        sides = self._sides
        first = await self._pair(detailed=sides.starts_detailed)
        if not first.outcome.failing or first.outcome.failing[0].topic == "page":
            return first
        if first.migrated.snapshot.detailed:
            judged, has_new_data = await self._sample(first, [])
        else:
            judged, has_new_data = await self._sample(await self._pair(detailed=True), [first])
        if has_new_data and not sides.recorded:
            return (await self._sample(await self._pair(detailed=True), []))[0]
        return judged

    async def _pair(self, detailed: bool) -> Judged:
        conditions, viewport = next(self._conditions), self._viewport
        legacy, migrated = await both(
            self._sides.legacy.load(viewport, conditions, detailed),
            self._sides.migrated.load(viewport, conditions, detailed),
        )
        terms = self._terms_for(legacy, migrated)
        return Judged(await asyncio.to_thread(judge_load, legacy, migrated, terms), terms, legacy, migrated, conditions)

    async def _with_noise(self, judged: Judged, noise: Noise) -> Judged:
        terms = replace(judged.terms, noise=noise)
        if noise == judged.terms.noise:
            return judged
        return replace(
            judged, terms=terms, outcome=await asyncio.to_thread(judge_load, judged.legacy, judged.migrated, terms)
        )

    async def _variation(self, judged: Judged, one: Load, other: Load) -> Noise:
        return await asyncio.to_thread(variation, one, other, judged.terms)

    async def _sample(self, judged: Judged, earlier: list[Judged]) -> tuple[Judged, bool]:
        """Gives the judgement with noise taken out, and whether the data changed between its two loads."""
        if not judged.outcome.failing and not earlier:
            return judged, False
        before = await self._variation(judged, judged.legacy, earlier[0].legacy) if earlier else Noise()
        noise, later = before, list[Noise]()
        judged = await self._with_noise(judged, noise)
        while len(later) < await self._samples_needed(judged, earlier):
            is_detailed = bool(noise.samples) or any(d.gate == "visual" for d in judged.outcome.failing)
            # Pixels are only known as noise from a detailed sample.
            sample = await self._sides.legacy.load(
                self._viewport, next(self._conditions), is_detailed, "all" if is_detailed else "none"
            )
            later.append(await self._variation(judged, judged.legacy, sample))
            noise |= later[-1]
            judged = await self._with_noise(judged, noise)
            if len(later) == 2 and _steady_spots(later) > MOST_SPOTS_OF_NOISE:
                return judged, True
            if (
                len(later) == 2
                and len(before.samples.keys() - (later[0] | later[1]).samples.keys()) > MOST_SPOTS_OF_NOISE
            ):
                # It changed before the legacy page's load, and perhaps only after the migrated page's.
                judged = await self._with_noise(judged, later[0] | later[1])
                return judged, bool(judged.outcome.failing)
        return await self._unless_unsteady(judged, earlier), False

    async def _samples_needed(self, judged: Judged, earlier: list[Judged]) -> int:
        noise = judged.terms.noise
        roots = [d for d in judged.outcome.failing if not d.cause and d.rule not in NEVER_NOISE]
        if not roots:
            return 2 * (len(noise.samples) > MOST_SPOTS_OF_NOISE)
        is_content = any(difference.rule != "style-changed" for difference in roots)
        if (
            earlier
            and is_content
            and (await self._variation(judged, judged.migrated, earlier[0].migrated)).samples.keys()
            - noise.samples.keys()
        ):
            return SAMPLES_IF_VARYING
        if is_content or noise.samples:
            return SAMPLES_IF_STEADY
        # Styles alone differ. One more load shows whether they vary, unless two loads have already looked the same.
        return int(not earlier or earlier[0].legacy.snapshot.pictures != judged.legacy.snapshot.pictures)

    async def _unless_unsteady(self, judged: Judged, earlier: list[Judged]) -> Judged:
        """A migrated page that is wrong on some loads only, while the legacy page is steady, is wrong."""
        if (
            judged.outcome.failing
            or not earlier
            or not _has_wrong_content(await self._with_noise(earlier[0], judged.terms.noise))
        ):
            return judged
        for _ in range(SAMPLES_IF_VARYING):
            again = await self._pair(detailed=True)
            noise = judged.terms.noise | await self._variation(again, again.legacy, judged.legacy)
            if (again := await self._with_noise(again, noise)).outcome.failing:
                again.outcome.notes.append("The migrated page differs on some loads only.")
                return (await self._sample(again, []))[0]
        judged.outcome.notes.append("The first load differed, and no later one did.")
        return judged


def _has_wrong_content(judged: Judged) -> bool:
    """Images and spaces are only judged in detail."""
    return any(d.rule not in (NEEDS_DETAIL, "space-changed") and d.property != "src" for d in judged.outcome.failing)


def _steady_spots(later: list[Noise]) -> int:
    """Spots that have changed since the judged load, and then held still."""
    return sum(
        later[1].samples.get(spot) == values
        for spot, values in later[0].samples.items()
        if not spot[1].endswith(("pixels", "box"))
    )
