"""How many tabs a batch opens, and when it replaces them."""

import asyncio
from collections import Counter

import pytest

from gates.capture import tab_pool
from gates.capture.tab import Tab
from gates.model.project import Project
from gates.run.verifier import open_verifier
from tests.support.pages import assert_passes, page

TEXT = page("<p>Text</p>")
DESKTOP = 'explore = false\nviewports = ["900x600"]'


@pytest.fixture
def tabs_used(compare, monkeypatch, tmp_path):
    """Verifies six pages at once in a browser of four tabs, and counts the tabs of each side."""
    used, prepare = set(), Tab.prepare

    async def note_and_prepare(tab, *settings):
        used.add(tab)
        await prepare(tab, *settings)

    async def verify_many(contract):
        async with open_verifier(Project(root=tmp_path), tabs=4) as verifier:
            return await asyncio.gather(*(verifier.verify(contract) for _ in range(6)))

    def run(contract, *, idle, legacy_delay_ms=0):
        monkeypatch.setattr(Tab, "prepare", note_and_prepare)
        monkeypatch.setattr(tab_pool, "idle_share", lambda seconds: asyncio.sleep(seconds, idle))
        with compare.serving({"legacy": {"/": {"body": TEXT, "delay_ms": legacy_delay_ms}}, "migrated": {"/": TEXT}}):
            for judgement in compare.runner.run(verify_many(compare.contract(contract))):
                assert_passes(judgement.evidence)
        return Counter(tab.profile.side for tab in used)

    return run


@pytest.mark.parametrize("contract", [DESKTOP, "explore = false"])
def test_on_busy_cores_no_more_tabs_are_opened_than_can_work(tabs_used, contract):
    assert tabs_used(contract, idle=0, legacy_delay_ms=300) == {"legacy": 2, "migrated": 2}


def test_a_slow_server_gets_more_tabs_while_the_cores_are_idle(tabs_used):
    assert tabs_used(DESKTOP, idle=1, legacy_delay_ms=2500)["legacy"] > 2


def test_tabs_are_replaced_once_they_have_shown_enough_pages_in_all(tabs_used, monkeypatch):
    monkeypatch.setattr(tab_pool, "VISITS_PER_TAB", 1)
    assert tabs_used(DESKTOP, idle=0).total() > 4
