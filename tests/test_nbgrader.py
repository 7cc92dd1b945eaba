"""The output folder as nbgrader and its formgrader see it."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest

from tests.classroom import REWRITTEN, WRITTEN
from tests.downloads import write_folder
from tests.support import MISTAKEN, RIGHT, UNWRITTEN, exported, report_text, small_course, succeed

HOSTILE = "=1,<img src=x onerror=alert(1)>"
PRYING = "import os\ntry:\n    open({!r}, 'w')\nexcept OSError:\n    pass\ndef accuracy(a, b):\n    return os.nothing\n"


def environment(home):
    return os.environ | {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def nbgrader(folder, *arguments):
    run = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        env=environment(folder.parent),
    )
    assert run.returncode == 0, run.stderr
    return run


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    files = {
        "writer/metrics/a.py": RIGHT.replace("Recall.", "<script>alert(1)</script> Recall."),
        f"{HOSTILE}/metrics/a.py": UNWRITTEN,
    }
    files |= {
        "writer/metrics/timestamp.txt": "2027-01-11 09:00:00 UTC",
        "prying/metrics/a.py": PRYING.format(str(folder / "escaped")),
    }
    succeed(
        "grade",
        "metrics",
        write_folder(folder / "submitted", files),
        "--course",
        small_course(folder / "course"),
        "--out",
        folder / "out",
    )
    succeed("due", "metrics", "2027-01-10", "--zone", "UTC", "--percent-per-day", "10", "--out", folder / "out")
    return folder


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded / "out", tmp_path / "out")


@pytest.fixture
def formgrader(out):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--ip=127.0.0.1", f"--port={port}", "--allow-root", "--IdentityProvider.token=test", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=out,
        env=environment(out.parent),
        stderr=subprocess.DEVNULL,
    ) as server:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/formgrader"
        server.kill()


def test_a_mark_from_formgrader_survives_a_regrade_and_reaches_the_export_and_the_report(
    out, graded, formgrader, browser
):
    page, alerts = browser.new_page(), []
    page.set_default_timeout(90_000)
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    page.on("dialog", lambda dialog: alerts.append(dialog.message) or dialog.dismiss())
    page.goto(f"{formgrader}/manage_assignments?token=test")
    page.wait_for_selector("#main-table >> text=metrics")
    listed = page.request.get(f"{formgrader}/api/submitted_notebooks/metrics/metrics").json()
    assert [each["student"] for each in listed if each["needs_manual_grade"]] == ["writer"]
    for each in sorted(listed, key=lambda each: each["student"] == "writer"):
        with page.expect_response(lambda response: "/api/comments" in response.url):
            page.goto(f"{formgrader}/submissions/{each['id']}/")
    assert "<script>alert(1)</script> Recall." in page.inner_text("#notebook")
    page.wait_for_function("document.querySelector('#accuracy').placeholder == 1")
    for field, text in ((f"#{WRITTEN}", "1.5"), (f"#{WRITTEN}-comment", "Well argued.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()

    page.goto(f"{formgrader}/manage_submissions/metrics")
    for student in ("writer", "prying"):
        page.click(f"tr:has(td.student-id:text-is('{student}')) td.autograde a")
        page.wait_for_selector(f"text=Successfully autograded 'metrics' for student '{student}'")
        page.reload()
    succeed("regrade", "metrics", "--out", out, "--no-cache")
    assert (exported(out)["writer"]["score"], alerts, (graded / "escaped").exists()) == ("7.6", [], False)
    assert "7.6 of 9 points" in report_text(out, "writer")
    assert "Comment Well argued." in report_text(out, "writer")


def test_a_mark_from_a_page_that_shows_an_earlier_answer_is_held(out, graded, formgrader, browser):
    page = browser.new_page()
    page.set_default_timeout(90_000)
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    page.goto(f"{formgrader}/manage_assignments?token=test")
    listed = page.request.get(f"{formgrader}/api/submitted_notebooks/metrics/metrics").json()

    def open_page():
        with page.expect_response(lambda response: "/api/comments" in response.url):
            page.goto(f"{formgrader}/submissions/{next(each['id'] for each in listed if each['student'] == 'writer')}/")
        page.wait_for_function("document.querySelector('#accuracy').placeholder == 1")

    open_page()
    again = write_folder(out.parent / "again", {"writer.py": REWRITTEN})
    succeed("grade", "metrics", again, "--course", graded / "course", "--out", out)
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill(f"#{WRITTEN}", "2")
        page.locator(f"#{WRITTEN}").blur()
    assert exported(out)["writer"]["status"] == f"{WRITTEN} was handed in again after it was marked"
    succeed("report", "metrics", "--out", out)
    open_page()
    assert ("Precision. A false" in page.inner_text("#notebook"), page.input_value(f"#{WRITTEN}")) == (True, "2")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(".mark-graded").last.click()
    assert exported(out)["writer"]["score"] == "9"


def test_nbgraders_export_and_feedback_agree_with_ours(out):
    succeed("mark", "metrics", "writer", WRITTEN, "2", "--comment", "Well argued.", "--out", out)
    nbgrader(out, "export")
    theirs = {row["student_id"]: row["score"] for row in csv.DictReader((out / "grades.csv").open())}
    assert theirs == {"writer": "8.1", "prying": "0.0", "'=1,~3Cimg src=x onerror=alert(1)~3E": "7.0"}
    assert [row["score"] for row in exported(out).values()] == ["7", "0", "8.1"]
    nbgrader(out, "generate_feedback", "metrics")
    page = (out / "feedback/writer/metrics/metrics.html").read_text()
    assert "(Score: 8.1 / 9.0)" in page
    assert "Well argued." in page
    assert "<script>alert" not in page


def test_an_existing_course_takes_our_assignment_beside_its_own(tmp_path, graded):
    course, cell = (
        tmp_path / "course",
        {"schema_version": 3, "grade_id": "test", "grade": True, "solution": False, "locked": True, "points": 5},
    )
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("assert 1 + 1 == 2", metadata={"nbgrader": cell})])
    own.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    settings = 'c = get_config()\nc.CourseDirectory.course_id = "ml"\nc.CourseDirectory.db_url = "sqlite:///marks.db"'
    write_folder(course, {"nbgrader_config.py": settings, "source/own/own.ipynb": nbformat.writes(own)})
    succeed("add", "metrics", "--course", graded / "course", "--out", course)
    nbgrader(course, "generate_assignment", "*")

    released = json.loads((course / "release/metrics/metrics.ipynb").read_text())
    assert any("".join(each["source"]).startswith("def accuracy(y_true, y_pred):") for each in released["cells"])
    files = {"one/own/own.ipynb": (course / "release/own/own.ipynb").read_text()}
    for student, code in (
        ("one", UNWRITTEN),
        ("two", MISTAKEN[: len(UNWRITTEN)] + f"open({str(tmp_path / 'escaped')!r}, 'w')"),
    ):
        files[f"{student}/metrics/metrics.ipynb"] = json.dumps(
            released | {"cells": [*released["cells"], nbformat.v4.new_code_cell(code)]}
        )
    write_folder(course / "submitted", files)
    nbgrader(course, "autograde", "*")
    nbgrader(course, "export")
    scores = {
        (row["assignment"], row["student_id"]): row["score"] for row in csv.DictReader((course / "grades.csv").open())
    }
    assert scores == {
        ("metrics", "one"): "7.0",
        ("metrics", "two"): "6.0",
        ("own", "one"): "5.0",
        ("own", "two"): "0.0",
    }
    assert not (tmp_path / "escaped").exists()
    assert not (course / "gradebook.db").exists()
    assert (course / "submitted/one/metrics/metrics.ipynb").read_text() == files["one/metrics/metrics.ipynb"]

    write_folder(course, {"submitted/two/metrics/timestamp.txt": "2027-02-01 10:00:00 UTC"})
    assert exported(course)["two"]["score"] == "6"
    assert (course / "submitted/two/metrics/timestamp.txt").read_text() == "2027-02-01 10:00:00 UTC"
    succeed(
        "grade",
        "metrics",
        write_folder(tmp_path / "mailed", {"one.py": MISTAKEN}),
        "--course",
        graded / "course",
        "--out",
        course,
    )
    assert [path.read_text() for path in course.glob("private/replaced/one/*/*")] == [
        files["one/metrics/metrics.ipynb"]
    ]
