"""Compares one state of the two sides in the structure and visual gates."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from gates.checks.difference import Difference
from gates.checks.glance import look_alike
from gates.checks.structure import compare_structure
from gates.checks.visual import Visual
from gates.dom.align import Alignment
from gates.dom.tree import Element
from gates.dom.urls import UrlMap
from gates.evidence.allowances import Allowances
from gates.evidence.folding import fold
from gates.evidence.noise import Noise
from gates.model.capture import Effect, Snapshot
from gates.model.contract import Allowance, Contract, Step, Unwrap

NEEDS_DETAIL = "looks-different"


@dataclass(frozen=True)
class Terms:
    """What a comparison goes by."""

    contract: Contract
    urls: UrlMap
    viewport: str
    noise: Noise = field(default_factory=Noise)
    applies_allowances: bool = True

    def bare(self) -> Terms:
        """For comparing a side with itself."""
        return replace(self, noise=Noise(), applies_allowances=False)

    @property
    def allowances(self) -> list[Allowance]:
        today = date.today()
        return [
            allowance
            for allowance in self.contract.allowances
            if self.applies_allowances
            and allowance.viewport in (None, self.viewport)
            and (allowance.until or today) >= today
        ]


@dataclass
class Outcome:
    """One state that was compared, with all that differs in it."""

    name: str
    kind: Literal["load", "scenario", "probe"]
    viewport: str
    differences: list[Difference] = field(default_factory=list)
    allowances: Allowances | None = None
    visual: Visual | None = None
    steps: tuple[Step, ...] = ()
    control: Element | None = None  # what a probe tried
    effects: tuple[list[Effect], list[Effect]] = ([], [])
    failures: tuple[str | None, str | None] = (None, None)
    notes: list[str] = field(default_factory=list)
    # These three outlast `lighten`.
    elements: int = 0  # none if no state was compared
    unmatched: list[Allowance] = field(default_factory=list)
    unwrapped: list[tuple[Unwrap, str]] = field(default_factory=list)

    def lighten(self) -> None:
        """Lets go of the pixels and trees that no finding will need. Those of all probes would fill the memory."""
        if all(difference.cause or difference.excuse for difference in self.differences):
            self.visual = None
        if not self.differences:
            self.allowances = None

    @property
    def alignment(self) -> Alignment | None:
        return self.allowances.alignment if self.allowances else None

    @property
    def failing(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.fails()]

    @property
    def needs_detail(self) -> bool:
        """Whether it was taken quickly, and differs in any way."""
        alignment = self.alignment
        is_quick = alignment and not (alignment.legacy.snapshot.detailed and alignment.migrated.snapshot.detailed)
        return bool(
            is_quick and any(difference.gate != "functional" and difference.fails() for difference in self.differences)
        )


def compare_state(outcome: Outcome, legacy: Snapshot, migrated: Snapshot, terms: Terms) -> None:
    allowances = outcome.allowances = Allowances(terms.allowances, legacy, migrated)
    alignment = allowances.alignment
    outcome.elements = len(alignment.legacy.elements)
    outcome.unmatched, outcome.unwrapped = allowances.unmatched, allowances.unwrapped

    def excuse(differences: list[Difference], visual: Visual | None) -> None:
        for difference in differences:
            difference.excuse = allowances.excuse(difference, visual)
            if not difference.excuse and terms.noise.explains(difference, alignment, visual):
                difference.excuse = "noise"

    content = compare_structure(alignment, terms.urls)
    excuse(content, None)
    if not (legacy.detailed and migrated.detailed):
        outcome.differences += content
        if not look_alike(alignment):
            outcome.differences.append(Difference("visual", NEEDS_DETAIL, said="looks different"))
        return
    visual = outcome.visual = Visual(alignment, content, allowances.masked)
    looks = visual.differences
    excuse(looks, visual)
    looks += allowances.resized_masks(visual)
    outcome.differences += [*content, *fold(content, looks, alignment), *looks]
