"""What a tab showed before is out of the next page's reach."""

import asyncio
from collections import defaultdict

from gates.capture.tab import Tab
from tests.support.pages import assert_passes, page, scenario

QUICK = 'explore = false\nviewports = ["900x600"]\n'


def test_the_history_starts_with_the_page(compare):
    assert_passes(compare(page("<p>Earlier</p>")))
    counting = page(
        '<p id="p"></p>', script='p.append(history.length);history.pushState(1,"");p.append(history.length)'
    )
    assert_passes(compare(page('<p id="p">12</p>'), counting))


def test_going_back_while_loading_does_not_show_an_earlier_page(compare):
    assert_passes(compare(page("<p>Earlier</p>")))
    evidence = compare(page("<p>Old</p>", script="history.back()"), page("<p>New</p>", script="history.back()"))
    assert [finding.rule for finding in evidence.findings] == ["text-changed"], evidence.error


def test_a_scenario_goes_back_to_its_own_pages(compare):
    hidden = '<meta name="referrer" content="no-referrer">'
    second = page('<button id="b" onclick="history.back()">Back</button>')
    steps = scenario('click = "#a"', 'click = "#b"', 'expect = "#a"')
    assert_passes(
        compare(page('<a id="a" href="/second">On</a>', head=hidden), contract=steps, both={"/second": second})
    )


def test_the_same_page_again_has_no_state_in_its_history(compare):
    keeping = page('<p id="p"></p>', script='p.append(history.state??"New");history.replaceState("Seen","")')
    with compare.serving({"legacy": {"/": page('<p id="p">New</p>')}, "migrated": {"/": keeping}}):
        for _ in range(2):
            assert_passes(compare.verify(compare.contract(QUICK)))


def test_pages_side_by_side_keep_each_side_to_half_of_the_tabs(compare, monkeypatch):
    browser, used = compare.verifier.browser, defaultdict(set)
    prepare = Tab.prepare

    async def note_and_prepare(tab, *settings):
        used[tab.profile.side].add(tab)
        await prepare(tab, *settings)

    async def verify_many(contract):
        return await asyncio.gather(*(compare.verifier.verify(contract) for _ in range(6)))

    monkeypatch.setattr(Tab, "prepare", note_and_prepare)
    monkeypatch.setattr(browser, "_idle", [])
    slow = {"body": page("<p>Text</p>"), "delay_ms": 300}
    with compare.serving({"legacy": {"/": slow}, "migrated": {"/": page("<p>Text</p>")}}):
        for judgement in compare.runner.run(verify_many(compare.contract(QUICK))):
            assert_passes(judgement.evidence)
    assert [len(tabs) for tabs in used.values()] == [2, 2]
