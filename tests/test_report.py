import shutil

import pytest

from tests.support import ROOT, grader

ATTACK = "<script>document.title = 'ran'</script>"
STUDENT = "<img src=x onerror=document.title='ran'><script>"
HOSTILE = f"""
import matplotlib.pyplot as plt

def sigmoid(x):
    print("printed {ATTACK}")
    raise ValueError("raised `{ATTACK}`")

def relu(x):
    return "returned {ATTACK}"  # {"long" * 60}

def make_confusion_matrix(y_true, y_pred, classes=None):
    from sklearn.metrics import ConfusionMatrixDisplay
    ConfusionMatrixDisplay.from_predictions(y_true, y_pred, display_labels=classes, values_format="d")
    plt.xlabel("true {ATTACK}")
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / f"{STUDENT}.py").write_text(HOSTILE)
    for name in ("right.py", "mistaken.py"):
        shutil.copy(ROOT / "examples/class" / name, folder)
    run = grader("grade", "essentials", folder, "--out", folder / ".out")
    assert run.returncode == 0, run.stderr
    return {path.parents[1].name: path for path in folder.glob(".out/reports/*/*/report.html")}


def opened(browser, path, width=1200):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    return page


def test_a_learners_text_is_escaped_everywhere(reports):
    report = reports[STUDENT].read_text()
    assert "<script" not in report
    assert "<img src=x" not in report
    assert report.count("&lt;script&gt;") >= 10


def test_a_learners_text_shows_as_text_in_a_browser(browser, reports):
    page = opened(browser, reports[STUDENT])
    assert page.locator("script").count() == 0
    assert page.title().endswith(STUDENT)
    assert STUDENT in page.inner_text("header")
    for selector, text in (
        ("#sigmoid .code", "printed "),
        ("#sigmoid .output", "printed "),
        ("#sigmoid .finding", "raised "),
        ("#relu .finding", "returned "),
        ("#make_confusion_matrix .finding", "true "),
    ):
        assert text + ATTACK in page.inner_text(selector)


@pytest.mark.parametrize("width", [360, 1200], ids=["phone", "desktop"])
@pytest.mark.parametrize("student", ["right", "mistaken", STUDENT], ids=["right", "mistaken", "hostile"])
def test_the_report_fits_the_screen_and_describes_its_pictures(browser, reports, student, width):
    page = opened(browser, reports[student], width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".lead").first.bounding_box()["y"] < 400
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt.length > 10)")
    assert page.locator("svg:not([aria-label], [aria-hidden])").count() == 0


def test_the_report_leads_with_the_first_fix_and_marks_its_line(browser, reports):
    page = opened(browser, reports["mistaken"])
    assert page.inner_text(".score") == "2.5 of 10 points"
    assert page.inner_text(".lead").startswith("Fix first: sigmoid.")
    assert page.locator("#sigmoid dt").all_inner_texts() == ["Seen", "Expected", "Cause", "Next step", "Where"]
    assert page.inner_text("#sigmoid .marked").split() == ["▶", "8", "return", "1", "/", "(1", "+", "np.exp(x))"]


def test_each_kind_of_picture_appears_where_it_explains(reports):
    mistaken, right = reports["mistaken"].read_text(), reports["right"].read_text()
    assert "Your function (solid) and the right one (dashed)" in mistaken
    assert "the right one (dashed)" not in right
    for caption in (
        "decision boundary",
        "training loss, with validation dashed",
        "gets wrong",
        "% needed",
        "code drew",
    ):
        assert caption in right
