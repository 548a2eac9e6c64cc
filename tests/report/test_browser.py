"""The page as a reader meets it, in headless Chromium with no network."""

import io
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from isogloss.corpus.wav import write_wav
from isogloss.report.chapters import study_page
from isogloss.report.outputs import write_outputs
from isogloss.report.page import write_page
from isogloss.report.plots.style import COLOURS
from isogloss.study.exhibit import Exhibit
from tests.studies import random_study
from tests.toys import hum

MARKUP = "</script><b id=x>&amp;"
CLASSES = [MARKUP, "=1+1", "上声 ˨˩˦"]
POINTS = pd.DataFrame({"x": [0, 5, 9], "y": [1, 7, 2], "series": CLASSES, "path": "talk #1.wav", "start": [1, 2, 3]})
TOKENS = Exhibit("tokens", "table", "Doubtful", "", pd.DataFrame({"path": "talk #1.wav", "start": [2.0], "end": [2.3]}))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(offline=True)
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def visit(tab):
    faults = []

    def note(fault):
        faults.append(fault)

    def go(path, width=1100):
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto(path.as_uri())
        return tab

    tab.on("pageerror", note)
    yield go
    tab.remove_listener("pageerror", note)
    assert not faults


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_wav(folder / "talk #1.wav", hum(300, seconds=7))
    exhibits = [Exhibit("map", "points", "Map", "", POINTS), TOKENS]
    options = {"systems": ["x", "y"], "crops": [10.0, 3.0], "columns": {"../town": ["Lund", "Umeå"] * 33}}
    results = random_study(CLASSES, 33, 66, strength=1, folder=folder, exhibits=exhibits, **options)
    write_outputs(results, folder / "out")
    return results, folder / "out/report.html"


def listed(page):
    return page.eval_on_selector_all("#drawer tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))")


def played(page, button):
    """The stretch that a click plays."""
    page.evaluate("void (window.stopped = new Promise(resolve => player.onpause = player.onerror = resolve))")
    button.click()
    return page.evaluate("stopped.then(() => [player.played.start(0), player.played.end(0)])")


def test_figures_show_and_come_as_files(study, visit):
    page, figures = visit(study[1]), study[1].parent / "figures"
    assert page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth > 0)") == [True] * 5
    links = page.eval_on_selector_all(".files a", "links => links.map(link => link.getAttribute('href'))")
    assert sorted(links) == sorted(f"figures/{file.name}" for file in figures.glob("[!.]*"))
    assert {"figures/det.pdf", "figures/by-column-town.csv"} < set(links)
    assert set(CLASSES) < set(ElementTree.parse(figures / "confusion.svg").getroot().itertext())
    confusion = pd.read_csv(figures / "confusion.csv", index_col=0)
    assert confusion.to_numpy().tolist() == study[0].overall.confusion().to_numpy().tolist()
    assert confusion.index[1] == "'=1+1"


def test_a_confusion_cell_lists_its_rows_as_text(study, visit):
    page, scores = visit(study[1]), study[0].scores().query("crop == 10")
    expected = scores[(scores["truth"] == MARKUP) & (scores["best"] == "=1+1")].sort_values("probability")[::-1]
    page.click(".matrix tbody tr:nth-child(1) td:nth-child(3) button")
    assert [(row[1], row[2], row[-1]) for row in listed(page)] == [
        (MARKUP, "=1+1", start) for start in expected["start"]
    ]
    assert page.locator("#x").count() == 0
    page.keyboard.press("Escape")
    assert page.is_hidden("#drawer")


def test_a_token_plays_from_the_users_file_and_no_audio_is_embedded(study, visit):
    page = visit(study[1])
    start, end = played(page, page.locator("#figure-tokens .play"))
    assert start == pytest.approx(2, abs=0.01)
    assert 2.3 <= end < 4  # A busy machine stops late, but the file runs to 7 s.
    assert page.evaluate("data.clips") == {}


def test_a_point_is_found_where_it_is_drawn(study, visit):
    picture = visit(study[1]).locator("#figure-map img")
    pixels = imread(io.BytesIO(picture.screenshot()))[:, :, :3]
    y, x = np.argwhere(np.abs(pixels - to_rgb(COLOURS[1])).max(axis=2) < 0.05)[0]
    picture.click(position={"x": int(x), "y": int(y)})
    assert listed(picture.page) == [["", "=1+1", "talk #1.wav", "2"]]


def test_away_from_the_corpus_only_embedded_audio_plays(study, visit, tmp_path):
    (far := tmp_path / "far").mkdir()
    page = visit(shutil.copy(study[1], far / "plain.html"))
    page.click("#figure-tokens .play")
    page.wait_for_selector("#notice:has-text('Cannot play')")
    write_page(tmp_path / "page.html", "Tokens", "Listen.", [TOKENS], corpus=study[0].corpus, audio=True)
    page = visit(shutil.copy(tmp_path / "page.html", far / "heard.html"))
    assert played(page, page.locator(".play")) == pytest.approx([0, 0.3], abs=0.1)
    assert "personal data" in page.inner_text("footer")


def test_a_phone_needs_no_sideways_scrolling(study, visit):
    page = visit(study[1], width=340)
    speakers = page.locator("#figure-by-speaker")
    assert speakers.locator("tbody tr:visible").count() == 12
    speakers.locator(".unfold").click()
    assert speakers.locator("tbody tr:visible").count() == 33
    speakers.locator(".pick").last.click()
    assert len(listed(page)) == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_100_classes_and_20000_rows(visit, tmp_path):
    results = random_study([f"class {number}" for number in range(100)], 2000, 20_000, strength=4)
    study_page(results).write(tmp_path / "report.html", inputs=(), audio=False)
    assert (tmp_path / "report.html").stat().st_size < 4_000_000
    page = visit(tmp_path / "report.html", width=400)
    page.click(".matrix tbody tr:last-child td:last-child button")
    page.click("#more")
    assert len(listed(page)) == results.overall.confusion().iat[99, 99] > 100
    assert page.evaluate("document.documentElement.scrollWidth") == 400
