"""What a tab showed before is out of the next page's reach."""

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
