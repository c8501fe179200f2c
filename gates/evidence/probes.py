"""Judges all probes of one viewport, with the hover and focus styles."""

from __future__ import annotations

from dataclasses import replace

from gates.checks.reactions import compare_looks
from gates.dom.align import Alignment
from gates.dom.tree import Tree
from gates.evidence.acts import judge_act
from gates.evidence.folding import fold_under_troubles
from gates.evidence.states import Outcome, Terms
from gates.model.capture import Exploration
from gates.model.contract import Step


def judge_exploration(
    legacy: Exploration, migrated: Exploration, terms: Terms, load: Outcome
) -> dict[tuple[Step, ...], Outcome]:
    """By a probe's steps. The hover and focus styles are under no steps."""
    outcomes: dict[tuple[Step, ...], Outcome] = {}
    starts = {(): legacy.start} | {probe.steps: probe.states[0].snapshot for probe in legacy.probes if probe.states}
    theirs = {probe.steps: probe for probe in migrated.probes}
    for probe in legacy.probes:
        before = probe.steps[: -len(probe.targets)]
        if probe.steps in theirs and before in starts:
            (outcome,) = judge_act(probe, theirs[probe.steps], terms, load, starts[before])
            outcomes[probe.steps] = outcome
            # What a control reveals cannot work if the control does not.
            earlier = outcomes[before].failing if before in outcomes else []
            for difference in (
                outcome.failing if earlier and (theirs[probe.steps].failure or earlier[0].gate == "functional") else ()
            ):
                difference.follow(earlier[0].root())
            outcome.lighten()
    if legacy.looks:
        failing = {o.control.tree.paths[o.control]: o.failing[0] for o in outcomes.values() if o.control and o.failing}
        outcomes[()] = _judge_looks(legacy, migrated, load)
        for look in outcomes[()].differences:
            if look.legacy and (cause := failing.get(look.legacy.tree.paths[look.legacy])):
                look.follow(cause.root())
    return outcomes


def _judge_looks(legacy: Exploration, migrated: Exploration, load: Outcome) -> Outcome:
    outcome = Outcome("hover and focus", "probe", legacy.viewport)
    if legacy.looks == migrated.looks:
        return outcome
    alignment = Alignment(Tree(legacy.start), Tree(migrated.start))
    outcome.differences = list(compare_looks(legacy, migrated, alignment))
    if not (load.allowances and load.alignment):
        return outcome
    at_load = {path: element for element, path in load.alignment.legacy.paths.items()}
    for look in outcome.differences:
        element = at_load.get(alignment.legacy.paths[look.legacy]) if look.legacy else None
        for cause in load.differences if element else ():
            # What differs at rest differs under the pointer too.
            is_styled = (
                cause.rule == "style-changed"
                or cause.rule.startswith(("element-", "text-", "tag-"))
                or cause.property == "class"
            )
            near = (
                element
                and cause.legacy
                and (cause.legacy.holds(element) or (element.parent or element).holds(cause.legacy))
            )
            if (
                is_styled
                and near
                and (cause.fails() or (cause.property or "text").split("-")[0] in (look.property or ""))
            ):
                look.cause = cause
        if element and not look.cause:
            stand_in = replace(look, rule="style-changed", legacy=element, followers=[])
            look.excuse = load.allowances.excuse(stand_in, load.visual)
    fold_under_troubles(load.failing, outcome.differences)
    return outcome
