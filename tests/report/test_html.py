import os
import re
import shutil
from html.parser import HTMLParser

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from tourism_nlp import build_report

MARKUP = "</script><img>{{7*7}}\"'&"
DESKTOP_WIDTH, PHONE_WIDTH = 1280, 375


@pytest.fixture(scope="module")
def large_report(make_reviews, model):
    """600 places. The largest, which is the worst, has markup in its name and its reviews."""
    small = [(f"Jardín {n}", n % 12 + 1, {"scenery": 2 + n % 5, "price": 1}) for n in range(599)]
    frame = make_reviews((MARKUP, 1, {"price": 45}), (MARKUP, 2, {"scenery": 5}), *small)
    text = pl.col("text").str.replace("门票太贵了", "😀好 门票太贵了<!--<script>")
    return build_report(
        frame.with_columns(text, stars=5), model, language="en", group_column="place"
    )


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        paths = filter(None, map(shutil.which, (*names, playwright.chromium.executable_path)))
        if (path := next(paths, None)) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "No Chromium: run `make browser`."
            )
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, tmp_path):
    """Open a report. Script errors, policy violations and requests fail the test."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(180_000)

    def open_page(report, width=DESKTOP_WIDTH):
        path = tmp_path / "report.html"
        report.save(path)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not problems


def get_visible_texts(page, selector):
    return page.locator(f"{selector} >> visible=true").all_text_contents()


def get_status(page):
    return page.text_content("dialog [role=status]")


def test_page_loads_nothing_and_escapes_text(large_report):
    tags, page = [], large_report.to_html()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    names = [tag for tag, _ in tags]
    assert (names.count("script"), names.count("img"), names.count("link")) == (3, 0, 0)
    assert not {name for _, attributes in tags for name in attributes} & {"src", "href", "style"}
    policy = next(attributes["content"] for _, attributes in tags if "http-equiv" in attributes)
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy
    assert len(page.encode()) < 2_000_000


def test_page_keeps_the_largest_places_past_its_limit(large_report, monkeypatch):
    monkeypatch.setattr("tourism_nlp.report.html.MAX_PLACES", 20)
    page = large_report.to_html()
    assert "the 20 places with most reviews" in page
    assert len(set(re.findall(r'data-group="([1-9]\d*)"', page))) == 20


def test_page_sorts_and_searches_600_places(large_report, open_page):
    page = open_page(large_report)
    expected = large_report.tables["places"]["place"].head(15).to_list()
    assert get_visible_texts(page, "#places .link") == expected
    page.click("#places .more")
    assert len(get_visible_texts(page, "#places .link")) == 600
    page.click("#places th:has-text('Reviews')")
    assert get_visible_texts(page, "#places .link")[0] == MARKUP
    page.fill("#places input", "jardin 59")
    expected = ["Jardín 59", *(f"Jardín 59{n}" for n in range(9))]
    assert sorted(get_visible_texts(page, "#places .link")) == expected


def test_heat_map_shows_complaints_gaps_and_praise(report, open_page):
    page, rows = open_page(report), []
    for button in page.locator("#heat .switch button").all():
        button.click()
        rows.append(get_visible_texts(page, "#heat tr:has-text('Lake') td > *"))
    assert rows == [["35"], ["+35.0", "−19.4"], ["65"]]


def test_review_list_marks_evidence_and_keeps_markup_as_text(large_report, open_page):
    page = open_page(large_report)
    page.click("#heat tbody tr:first-child td b")
    assert page.text_content("dialog h2") == MARKUP
    assert page.text_content("dialog mark") == "门票太贵了<"
    assert page.text_content("dialog blockquote") == "😀好 门票太贵了<!--<script>, 1000"
    assert page.text_content("dialog li small") == "Negative · 5 ★ · 2024-01-15 · row 1"
    assert page.locator("img").count() == 0


def test_every_number_opens_onto_that_many_reviews(history_report, open_page):
    page = open_page(history_report)
    counts = page.evaluate(
        """[...document.querySelectorAll("[data-total]")].map((node) => {
          node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
          const status = document.querySelector("dialog [role=status]").textContent;
          document.querySelector("dialog").close();
          return [status, `Reviews: ${node.dataset.total}`];
        })"""
    )
    assert len(counts) > 40
    assert [actual for actual, _ in counts] == [expected for _, expected in counts]


def test_review_list_searches_filters_and_pages(history_report, open_page):
    page = open_page(history_report)
    page.click("#places button:has-text('Lake')")
    assert (get_status(page), page.locator(".reviews li").count()) == ("Reviews: 200", 30)
    page.click("dialog button:has-text('Show more')")
    assert page.locator(".reviews li").count() == 60
    page.select_option("dialog [name=stars]", "1")
    assert get_status(page) == "Reviews: 75"
    page.fill("dialog [name=from]", "2024-01-01")
    assert get_status(page) == "Reviews: 30"
    page.fill("dialog [name=query]", "缆车")
    assert get_status(page) == "Reviews: 10"
    page.click("dialog .findings tr:has-text('Price')")
    assert get_status(page) == "Reviews: 20"
    page.click("dialog button:has-text('Back')")
    assert get_status(page) == "Reviews: 10"


def test_page_keeps_reviews_for_every_number_at_its_size_limit(
    history_report, open_page, monkeypatch
):
    monkeypatch.setattr("tourism_nlp.report.review_payload.MAX_PAYLOAD_BYTES", 8000)
    page = open_page(history_report)
    assert len(page.text_content("#reviews").encode()) <= 8000
    assert re.search(r"holds \d+ of the 300 reviews", page.text_content("#about"))
    page.click("#aspects tr:has-text('Price') .link")
    assert re.match(r"Reviews: 20, of which this page holds [1-9]", get_status(page))


@pytest.mark.parametrize("language", ["en", "es", "zh"])
@pytest.mark.parametrize("width", [DESKTOP_WIDTH, PHONE_WIDTH])
def test_complaints_and_trend_fit_the_viewport(history, model, open_page, language, width):
    page = open_page(build_report(history, model, language=language), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for selector in (
        "#places .chips button",
        "#places .trend",
        "#topics .trend",
        "article .findings",
    ):
        box = page.locator(selector).first.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width
    page.click("#places .link")
    assert page.evaluate("(d => d.scrollWidth <= d.clientWidth)(document.querySelector('dialog'))")


def test_page_of_one_place_shows_priorities_and_topics(history, model, open_page):
    page = open_page(build_report(history.filter(place="Lake"), model, language="en"))
    assert get_visible_texts(page, "#priorities .link")[0] == "Price"
    page.click("#topics tr:has-text('New')")
    assert (page.text_content("dialog h2"), page.text_content("dialog mark")) == (
        "Lake",
        "缆车停运了",
    )


def test_page_of_a_model_without_sentiment_opens_its_labels(train_model, three_places, open_page):
    model = train_model(names={"negative": "a", "neutral": "b", "positive": "c"})
    page = open_page(build_report(three_places, model, language="en"))
    page.click("#sentiment .link")
    assert get_status(page) == "Reviews: 55"
