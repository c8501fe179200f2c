import gzip

import pytest

from tests.support.pages import assert_error, assert_passes, only_finding, page

HARMS = {
    "link": 'location="/harm"',
    "popup": 'open("/harm")',
    "frame": 'document.body.append(Object.assign(document.createElement("iframe"),{src:"/harm"}))',
    "xhr": 'const x=new XMLHttpRequest;x.open("GET","/harm");x.send()',
    "sync": 'const x=new XMLHttpRequest;x.open("POST","/harm",false);x.send()',
    "fetch": 'fetch("{{third}}/harm",{method:"DELETE",keepalive:true})',
    "beacon": 'navigator.sendBeacon("/harm")',
    "image": 'new Image().src="/harm.gif?id=3"',
    "jsonp": 'document.body.append(Object.assign(document.createElement("script"),{src:"/harm?callback=f"}))',
    "socket": 'const s=new WebSocket("{{origin}}/harm".replace("http","ws"));s.onopen=()=>s.send("x")',
    "stream": 'new EventSource("/harm")',
    "worker": 'new Worker(URL.createObjectURL(new Blob([`fetch("{{origin}}/harm")`])))',
    "prefetch": 'document.head.append(Object.assign(document.createElement("link"),{rel:"prefetch",href:"/harm"}))',
    "form": 'Object.assign(document.body.appendChild(document.createElement("form")),{action:"/harm",target:"w"}).submit()',
    "late": 'setTimeout(()=>fetch("/harm"),800);onpagehide=()=>navigator.sendBeacon("/harm")',
}


def test_no_request_that_a_probe_causes_reaches_a_server(compare):
    buttons = "".join(f'<button id="b{name}">{name}</button>' for name in HARMS)
    script = "".join(f"b{name}.onclick=()=>{{{code}}};" for name, code in HARMS.items())
    evidence = compare(
        page(buttons, script='navigator.sendBeacon("/seen");' + script), explore=True, both={"/seen": ""}
    )
    assert_passes(evidence)
    assert evidence.coverage.operated == len(HARMS)
    assert sum(bool(seen.legacy.effects) for seen in evidence.seen if seen.kind == "probe") >= len(HARMS) - 1
    assert {request.path for site in vars(compare.sites).values() for request in site.requests} == {"/", "/seen"}
    assert (compare.hits("/"), compare.hits("/seen")) == (2, 2)


@pytest.mark.parametrize(
    ("body", "legacy", "migrated", "rule", "words"),
    [
        ('<div id="x">Open</div><p id="p" hidden>A</p>', "x.onclick=()=>p.hidden=false", "", "control-dead", ["#x"]),
        ('<b class="tag">A</b>', 'addEventListener("click",e=>e.target.closest(".tag")&&alert(1))', "", "dialog-missing", ["b.tag"]),
        ('<div id="x">Menu</div><p id="p" hidden>A</p>', "x.onmouseenter=()=>p.hidden=false", "", "control-dead", ["hover #x"]),
        ('<select id="x"><option>A<option>B</select>', 'x.onchange=()=>location="?by="+x.value', "", "navigation-missing", ["by=B"]),
        ('<input id="x">', 'x.onkeyup=()=>fetch("/s?q="+encodeURIComponent(x.value))', 'x.onkeyup=()=>fetch("/s?q="+x.value)', "request-changed", ["a&b"]),
        ('<form id="f" action="/a"><input id="x" name="x"><button>Send</button></form>', 'f.onsubmit=()=>!!x.value||(alert("Empty"),false)', "", "dialog-missing", ["Empty"]),
        ('<button id="x">A</button><p id="p" hidden>B</p>', "x.onclick=()=>p.hidden=false", 'x.onclick=()=>{p.hidden=false;p.style.color="red"}', "style-changed", ["#p color"]),
        ('<button id="x">A</button><p id="p">B</p>', "", "x.onclick=()=>p.remove()", "element-missing", ["#p"]),
    ],
)  # fmt: skip
def test_a_control_that_behaves_differently_is_found(compare, body, legacy, migrated, rule, words):
    finding = only_finding(compare(page(body, script=legacy), page(body, script=migrated), explore=True), rule, *words)
    pasted = f'[[scenario]]\nname = "pasted"\nhold_writes = true\nsteps = [{", ".join(finding.steps)}]'
    assert compare(page(body, script=legacy), page(body, script=migrated), pasted).verdict == "fail"


def test_three_dead_tabs_are_one_finding(compare):
    tabs = "<ul>" + "".join(f'<li class="tab">Tab {n}</li>' for n in range(3)) + '</ul><p id="p">None</p>'
    script = 'for(const t of document.querySelectorAll(".tab"))t.onclick=()=>p.textContent=t.textContent'
    assert only_finding(compare(page(tabs, script=script), page(tabs), explore=True), "control-dead").count == 3


@pytest.mark.parametrize(
    ("css", "rule"),
    [
        ("a:hover{color:red}", "hover-changed"),
        ("a:focus{outline:3px solid red}", "focus-changed"),
        ("a{cursor:help}", "hover-changed"),
    ],
)
def test_hover_and_focus_styles_are_compared(compare, css, rule):
    link = '<a href="/a">A link</a>'
    only_finding(compare(page(link, css), page(link), explore=True), rule)


def test_the_tab_order_is_compared(compare):
    fields = '<input id="a" tabindex="{}"><input id="b" tabindex="{}">'
    contract = (
        '[[rewrite]]\nselect = "input"\nattribute = "tabindex"\npattern = "[0-9]+"\nwith = "n"\nwhy = "renumbered"'
    )
    assert_passes(compare(page(fields.format(1, 2)), page(fields.format(10, 20)), contract, explore=True))
    only_finding(
        compare(page(fields.format(1, 2)), page(fields.format(20, 10)), contract, explore=True), "tab-order-changed"
    )


def test_a_read_only_url_is_answered(compare):
    sides = [
        page(
            '<button id="x">More</button><p id="p"></p>',
            script=f'x.onclick=async()=>p.append((await(await fetch("/more")).json()).{key})',
        )
        for key in "ab"
    ]
    files = {"/more": '{"a":"Right","b":"Wrong"}'}
    assert_passes(compare(*sides, both=files, explore=True))
    assert compare.hits("/more") == 0
    only_finding(compare(*sides, 'read_only = ["/more"]', both=files, explore=True), "text-changed", "Wrong")


def test_a_token_in_a_probed_form_is_noise(compare):
    html = page(
        '<form method="post" action="/a"><input type="hidden" name="t" value="{{random}}"><input name="q"><button>Go</button></form>'
    )
    assert_passes(compare(html, explore=True))


def test_the_budget_is_a_count_and_what_it_leaves_is_named(compare):
    evidence = compare(
        page("".join(f'<button class="{name}">A</button>' for name in "abcde") + "<button disabled>B</button>"),
        contract="probes = 3",
        explore=True,
    )
    assert (evidence.coverage.found, evidence.coverage.operated) == (6, 3)
    assert evidence.coverage.left_out == {"past the budget of probes": 2, "disabled": 1}
    assert any("button.d" in limit for limit in evidence.claim_limit)


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ('p.className="a";p.removeAttribute("class")', False),
        ('document.body.appendChild(document.createElement("div")).remove()', False),
        ('p.firstChild.data="C";p.firstChild.data="B"', False),
        ('p.firstChild.data="C"', True),
        ("x.before(p)", True),
        ('i.value="a"', True),
        ('s.shadowRoot.append("a")', True),
    ],
)
def test_a_control_is_dead_only_if_the_legacy_one_leaves_a_change(compare, code, changes):
    body = '<button id="x">A</button><p id="p">B</p><input id="i" disabled><div id="s"></div>'
    shadow = 's.attachShadow({mode:"open"});'
    evidence = compare(page(body, script=f"{shadow}x.onclick=()=>{{{code}}}"), page(body, script=shadow), explore=True)
    assert [finding.rule for finding in evidence.findings] == ["control-dead"] * changes


def test_a_file_that_names_the_origin_it_is_for_reaches_both_sides(compare):
    def library(handler):
        allowed = {"Access-Control-Allow-Origin": handler.headers["Origin"], "Vary": "Origin"}
        return {"body": "x.onclick=()=>x.append(1)", "headers": allowed}

    def side(script):
        return page(f'<button id="x">A</button><script crossorigin src="{{{{third}}}}/{script}"></script>')

    # An earlier page has the file fetched for the legacy origin alone.
    tables = {"both": {"/": side("a.js")}, "migrated": {"/first": side("b.js")}, "legacy": {"/first": side("a.js")}}
    with compare.serving(tables | {"third": {"/a.js": library, "/b.js": library}}):
        for path in ("/first", "/"):
            assert_passes(compare.verify(compare.contract('viewports = ["900x600"]', (path, path))))


@pytest.mark.parametrize(
    ("body", "effect"),
    [
        ('<div id="row" style="overflow:hidden"><p style="width:3000px">Slides</p></div>', "row.scrollLeft+=20"),
        ('<iframe id="f" srcdoc="<p>Inner</p>"></iframe>', 'f.contentDocument.body.append("More")'),
        ('<select id="s" multiple><option selected>A<option>B</select>', "s.options[1].selected=true"),
    ],
)
def test_a_dead_control_whose_work_leaves_the_markup_alone(compare, body, effect):
    body = '<button id="x">Next</button>' + body
    only_finding(compare(page(body, script=f"x.onclick=()=>{effect}"), page(body), explore=True), "control-dead", "#x")
    moved = page(body, script=f'x.addEventListener("click",()=>setTimeout(()=>{effect},50))')
    assert_passes(compare(page(body, script=f"x.onclick=()=>{effect}"), moved, explore=True))


@pytest.mark.parametrize("headers", [{"Content-Length": "900000000"}, {"Content-Encoding": "gzip"}])
def test_a_huge_file_that_a_probe_asks_for_is_refused(compare, headers):
    huge = {"body": gzip.compress(b" " * 51_000_000, 1), "headers": headers}
    script = 'x.onclick=()=>document.body.append(Object.assign(new Image,{src:"/huge.png"}))'
    evidence = compare(page('<button id="x">A</button>', script=script), explore=True, both={"/huge.png": huge})
    assert_error(evidence, "/huge.png", "larger than the limit")


def test_a_huge_video_does_not_stop_the_probes(compare):
    huge = {"body": "x", "headers": {"Content-Length": "900000000", "Connection": "close"}}
    script = 'x.onclick=()=>document.body.append(Object.assign(document.createElement("video"),{src:"/huge.mp4"}))'
    assert_passes(compare(page('<button id="x">A</button>', script=script), explore=True, both={"/huge.mp4": huge}))


def test_an_equal_probe_still_tells_what_it_saw(compare):
    opening = page('<button id="b">More</button>', script='b.onclick=()=>b.after(document.createElement("hr"))')
    contract = '[[tolerance]]\nselect = "hr"\nheight = "2px"\nwhy = "a thicker line"'
    evidence = compare(opening, contract=contract, explore=True)
    assert_passes(evidence)
    elements = {seen.name: seen.elements for seen in evidence.seen}
    assert elements["click #b"] == elements["load"] + 1
    assert evidence.notes == ["The tolerance hr was not needed (a thicker line)."]
