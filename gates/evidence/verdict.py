"""Decides, and writes the evidence with its files."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from gates.checks.deeds import deed_of
from gates.dom.naming import selector_of
from gates.evidence.allowances import selector_in
from gates.evidence.causes import Cause, group_by_cause
from gates.evidence.crops import crops_of
from gates.evidence.findings import finding_of
from gates.evidence.hidden import hidden_share
from gates.evidence.noise import spot_of
from gates.evidence.outline import outline_of
from gates.evidence.states import Outcome, Terms
from gates.evidence.wording import in_words, step_as_toml
from gates.model.contract import Accept, Allowance
from gates.model.evidence import (
    GATE_NAMES,
    REFUSALS,
    Allowed,
    Evidence,
    Finding,
    Gate,
    GateName,
    Noise,
    Seen,
    Shown,
    Verdict,
)

MOST_HIDDEN = 0.85
MOST_FINDINGS = 200
MOST_CROPPED = 20
MOST_LISTED = 20
MOST_NOISE = 50

Used = defaultdict[int, list[str]]  # what each allowance let through, by its id()


@dataclass
class Judgement:
    evidence: Evidence
    files: dict[str, bytes] = field(default_factory=dict)  # by path from the evidence's folder

    def keep(self, content: bytes, suffix: str) -> str:
        path = f"files/{hashlib.sha256(content).hexdigest()[:20]}{suffix}"
        self.files[path] = content
        return path


def decide(blank: Evidence, outcomes: list[Outcome], terms: dict[str, Terms]) -> Judgement:
    """Fills in `blank`, which says what was compared and holds any error. `terms` is by viewport."""
    judgement = Judgement(blank)
    accepts = {a.finding: a for each in terms.values() for a in each.allowances if isinstance(a, Accept)}
    used: Used = defaultdict(list)
    findings: dict[GateName, list[Finding]] = {name: [] for name in GATE_NAMES}
    follows: dict[GateName, dict[str, None]] = {name: {} for name in GATE_NAMES}
    for cause in group_by_cause(outcomes):
        first, rank = cause.first, sum(map(len, findings.values()))
        if rank == MOST_FINDINGS:
            break
        finding = finding_of(
            cause, spot_of(first.main, first.outcome.alignment) in terms[first.outcome.viewport].noise.samples
        )
        if finding.id in accepts and finding.rule not in REFUSALS:
            used[id(accepts[finding.id])].append(finding.message)
            continue
        findings[first.main.gate].append(_with_crops(finding, cause, judgement) if rank < MOST_CROPPED else finding)
        for gate in _gates_touched(cause) - {first.main.gate}:
            follows[gate][finding.id] = None
    hidden = max((hidden_share(o, terms[o.viewport]) for o in outcomes if o.kind == "load"), default=0)
    error = blank.error
    if not error and hidden > MOST_HIDDEN:
        error = (
            f"Masks, tolerances and noise hide {hidden:.0%} of the page, which leaves too little to compare."
            " Narrow the allowances, or steady the data with a [[mock]]."
        )
    unjudged: Verdict = "error" if error else "pass"
    allowances = list({id(a): a for each in terms.values() for a in each.allowances}.values())
    judgement.evidence = replace(
        blank,
        verdict="fail" if any(findings.values()) else unjudged,
        error=error,
        gates={
            name: Gate("fail" if findings[name] or follows[name] else unjudged, findings[name], list(follows[name]))
            for name in GATE_NAMES
        },
        allowed=_allowed(allowances, outcomes, used),
        notes=list(
            dict.fromkeys([*blank.notes, *_unused(allowances, outcomes, used), *(n for o in outcomes for n in o.notes)])
        )[:MOST_NOISE],
        noise=_noise(outcomes, terms),
        hidden_share=round(hidden, 3),
        not_migrated=any(f.rule == "page-status" and f.migrated == "404" for f in findings["functional"]),
        seen=[_seen(outcome, terms[outcome.viewport], judgement) for outcome in outcomes],
    )
    return judgement


def _gates_touched(cause: Cause) -> set[GateName]:
    gates = {difference.gate for _, difference in cause.followers}
    main, outcome = cause.first.main, cause.first.outcome
    if outcome.visual and outcome.visual.shows_on_page(main):
        gates.add("visual")
    return gates


def _with_crops(finding: Finding, cause: Cause, judgement: Judgement) -> Finding:
    outcome = cause.first.outcome
    if not (outcome.alignment and outcome.visual):
        return finding
    crops = crops_of(cause.first.main, outcome.alignment, outcome.visual)
    for name, png in crops.items():
        judgement.files[f"files/{finding.id}-{name}.png"] = png
    return replace(finding, crops={name: f"files/{finding.id}-{name}.png" for name in crops})


def _allowed(allowances: list[Allowance], outcomes: list[Outcome], used: Used) -> list[Allowed]:
    for outcome in outcomes:
        for unwrap, what in outcome.unwrapped:
            used[id(unwrap)].append(what)
        for difference in outcome.differences:
            if isinstance(difference.excuse, Allowance) and len(used[id(difference.excuse)]) < MOST_LISTED:
                element = difference.element()
                measured = outcome.allowances.measured.get(difference) if outcome.allowances else None
                words = f"{selector_of(element) if element else ''} {in_words(difference)}".strip()
                used[id(difference.excuse)].append(words + (f" ({measured})" if measured else ""))
        # A mask hides pixels even where the trees agree.
        for element in outcome.allowances.masked if outcome.allowances and outcome.kind == "load" else ():
            for allowance in outcome.allowances.on(element, Allowance) if outcome.allowances else ():
                if allowance.kind == "mask" and not used[id(allowance)]:
                    used[id(allowance)].append(f"the content of {selector_of(element)}")
    return [Allowed(a.kind, selector_in(a), a.why, list(dict.fromkeys(used[id(a)]))) for a in allowances if used[id(a)]]


def _unused(allowances: list[Allowance], outcomes: list[Outcome], used: Used) -> list[str]:
    notes = []
    for allowance in allowances:
        states = [o for o in outcomes if o.elements and allowance.viewport in (None, o.viewport)]
        name = f"The {allowance.kind} {selector_in(allowance) or getattr(allowance, 'finding', '')}".strip()
        if states and all(allowance in state.unmatched for state in states):
            notes.append(f"{name} matches nothing on the legacy page. Correct its selector, or remove it.")
        elif states and not used[id(allowance)]:
            notes.append(f"{name} was not needed ({allowance.why}).")
    return notes


def _noise(outcomes: list[Outcome], terms: dict[str, Terms]) -> list[Noise]:
    listed: dict[object, Noise] = {}
    for outcome in outcomes:
        for difference in outcome.differences:
            if difference.excuse == "noise" and len(listed) < MOST_NOISE:
                spot, element = spot_of(difference, outcome.alignment), difference.element()
                samples = [sample[:80] for sample in terms[outcome.viewport].noise.samples.get(spot, []) if sample]
                name = f"{difference.topic} {difference.property or ''}".strip() or spot[1]
                listed.setdefault(spot, Noise(selector_of(element) if element else None, name, samples[:5]))
    return list(listed.values())


def _seen(outcome: Outcome, terms: Terms, judgement: Judgement) -> Seen:
    alignment, failing = outcome.alignment, outcome.failing
    # Probes are many, so only those that differ keep their pictures.
    is_kept = alignment and (outcome.kind != "probe" or failing)
    snapshots = (alignment.legacy.snapshot, alignment.migrated.snapshot) if alignment and is_kept else (None, None)
    shown = []
    for snapshot, effects, failure in zip(snapshots, outcome.effects, outcome.failures, strict=True):
        pictures = [picture for picture in snapshot.pictures if picture.holder < 0] if snapshot else []
        shown.append(
            Shown(
                effects=[f"{effect.step}: {deed_of(effect, terms.urls)}" for effect in effects[:MOST_NOISE]],
                pictures=[judgement.keep(picture.png, ".png") for picture in pictures],
                box=(*pictures[0].box[:3], sum(picture.box[3] for picture in pictures)) if pictures else None,
                failure=failure,
            )
        )
    changed = [difference for difference in failing if difference.gate == "structure"]
    return Seen(
        name=outcome.name,
        kind=outcome.kind,
        viewport=outcome.viewport,
        differs=bool(failing),
        steps=tuple(map(step_as_toml, outcome.steps)),
        elements=outcome.elements,
        legacy=shown[0],
        migrated=shown[1],
        outline=judgement.keep(outline_of(alignment, changed, terms.urls).encode(), ".diff")
        if alignment and changed
        else None,
    )
