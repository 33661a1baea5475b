import json
import re

import pytest
from hypothesis import given
from playwright.sync_api import sync_playwright

from agentguard.base.model import Result, Status
from agentguard.report.formats import render
from tests.report.samples import CRON, SCORE, fleet, hostile_text, report_of, result, saying
from tests.support import require

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll("body *")].filter((it) => it.firstChild?.nodeType === Node.TEXT_NODE)
    .map((it) => light(getComputedStyle(it).color) / light(behind(it)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. The test fails if the page logs an error, opens a dialog or loads anything."""
    events, pages = [], []

    def opened(report, **settings):
        place = tmp_path / "report.html"
        place.write_text(render(report, "html"), "ascii")
        pages.append(page := browser.new_page(**settings))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda it: events.append(it))
        page.on("request", lambda request: request.url == place.as_uri() or events.append(request))
        page.goto(place.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert not events


def places(page):
    return page.locator(".place:visible").all_inner_texts()


def test_status_grid_and_scorecard(show):
    page = show(fleet())
    assert page.inner_text("h1") == "Failed"
    assert page.locator(".tiles dd").all_inner_texts() == ["2", "2", "1", "2", "0"]
    assert page.locator("thead span").all_inner_texts() == ["security", "git", "autonomy", "structure", "mcp"]
    assert "".join(page.locator("tbody tr").first.locator(".cell").all_inner_texts()) == "2\N{BULLET}1!\N{EN DASH}"
    assert re.search(r"weather.*3 tools.*72\.5.*review.*Security.*12/20.*not scored", page.inner_text(".card"), re.S)


def test_filters(show):
    page = show(fleet())
    page.get_by_role("checkbox", name="Warnings").uncheck()
    assert places(page) == ["scout/CLAUDE.md:12", "scout/.gitignore", "sage/README.md"]
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="sage, autonomy").click()
    assert places(page) == ["sage/template.yaml:9"]
    assert page.inner_text("output") == "Showing 1 of 5: sage, autonomy"
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("searchbox").fill("a-002 MINUTE")
    assert places(page) == ["scout/template.yaml:7"]


def test_without_scripts_every_finding_shows_and_no_dead_control(show):
    page = show(fleet(), java_script_enabled=False)
    assert len(places(page)) == 5
    assert page.locator("#filters").is_hidden()


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(246, 247, 249)"), ("dark", "rgb(15, 18, 23)")])
def test_all_text_has_wcag_contrast(show, scheme, background):
    page = show(fleet(), color_scheme=scheme)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5


@pytest.mark.parametrize("report", [fleet(), saying("W" * 300)], ids=["ordinary", "long words"])
def test_a_phone_needs_no_sideways_scrolling(show, report):
    page = show(report, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".grid").evaluate("grid => grid.scrollWidth === grid.clientWidth")


def test_markup_from_a_repository_is_shown_as_text(show):
    text = '"></script><img src=x onerror=alert(1)>'
    assert places(show(saying(text)))[0] == f"{text}:3"


@given(hostile_text)
def test_text_adds_no_element_or_attribute(text):
    def structure(report):
        tags = re.findall(r"<[^>]*>", re.sub(r'="[^"]*"', "", render(report, "html")))
        return sorted(tag for tag in tags if tag not in ("<code>", "</code>", "<wbr>"))

    assert structure(saying(text)) == structure(saying("a"))


def test_one_clean_agent_has_no_grid_or_filters():
    page = render(report_of(result(CRON, ".")), "html")
    assert ">Passed</h1>" in page
    assert "<table" not in page and "<input" not in page


def test_a_scorecard_of_the_wrong_shape_still_renders():
    facts = {"name": ["odd"], "score": "high", "tools": {}, "categories": [1, {"points": 10**400, "possible": 1}]}
    assert "not scored" in render(report_of(Result(SCORE, ".", Status.PASS, "", facts=facts)), "html")


def test_the_page_names_its_repository_commit_and_date(repo):
    commit = repo.commit()
    assert (
        f'<b>repo</b> at commit <code title="{commit}">'
        in repo.agentguard("check", "--rev", "HEAD", "--format", "html").out
    )
    saved = json.loads(repo.agentguard("check", "--format", "json").out) | {"generated_at": "2024-03-09T08:07:00Z"}
    page = repo.write({"saved.json": json.dumps(saved)}).agentguard("report", "saved.json", "--format", "html").out
    assert f'<b>repo</b>, as on disk after commit <code title="{commit}">' in page
    assert ">2024-03-09 08:07 UTC</time>" in page
