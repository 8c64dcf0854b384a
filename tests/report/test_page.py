import shutil

import numpy as np
from playwright.sync_api import sync_playwright

from seld.metrics.mistakes import Mistakes
from seld.metrics.tally import Rules
from tests.helpers import events_of, needs_programs

NAMES = ["<script>document.title='run'</script>", "$a_b^c$ & co", "門"]


def test_mistakes_worked_by_hand():
    reference = events_of((0, 0, 0, 10, 0, 2), (1, 0, 0, 10, 0, 2), (2, 0, 0, 100, 50, 9))
    prediction = events_of((0, 0, 0, 40, 0, 3), (1, 1, 0, 15, 0, 2), (2, 1, 0, -100, 0, 2))
    (mistakes := Mistakes(Rules(2))).add("bad", reference, prediction)
    assert mistakes.confusions.tolist() == [[1, 1, 1], [0, 0, 0], [0, 1, 0]]
    np.testing.assert_allclose(mistakes.binned["azimuth"][:, 6], [2, 1, 30, 0.5])
    assert mistakes.binned["distance"][0].tolist() == [0, 0, 0, 2, 0, 0, 0, 0, 1]
    mistakes.add("good", reference, reference)
    mistakes.add("silent", events_of(), events_of())
    assert mistakes.worst(3) == ["bad", "good"]


@needs_programs("chromium")
def test_in_a_browser_it_loads_nothing_else_and_names_stay_text(toy_corpus, seld, tmp_path):
    labels = toy_corpus / "metadata_dev"
    predictions = shutil.copytree(labels, tmp_path / "<b>mine")
    (predictions / "classes.txt").write_text("\n".join(NAMES))
    (silenced := min(predictions.rglob("*.csv"))).write_text("")
    seld("report", labels, predictions)
    f_score = seld("score", labels, predictions).splitlines()[2].split("|")[2].strip()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests, errors = browser.new_page(viewport={"width": 400, "height": 800}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address := (predictions / "report.html").as_uri())
        assert requests == [address] and not errors and page.title() == "<b>mine"
        assert {*NAMES, f_score} <= set(page.locator("td").all_inner_texts())
        assert page.locator("h3").first.inner_text().startswith(f"{silenced.stem}: F 0.000")
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 900)") == [True] * 5
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
