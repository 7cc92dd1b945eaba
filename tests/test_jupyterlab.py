"""The fragment that `check` shows, in a real JupyterLab on loopback."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest

from grader.reading.source import Source
from grader.reading.work import Work
from grader.reporting.html import render_exercise
from grader.results.result import exercise_result
from tests.support import COURSE, ROOT, python

THEMES = ("JupyterLab Light", "JupyterLab Dark")
# Between them they have a finding, code, a meter, charts, a boundary, a gallery and a picture.
SHOWN = {
    "sigmoid": "mistaken.py",
    "build_circles_model": "right.py",
    "train_fashion_model": "right.py",
    "make_confusion_matrix": "mistaken.py",
}
LOOKS = """pages => pages.flatMap(page => [page, ...page.querySelectorAll("*")])
  .filter(element => element.getClientRects().length).map(element => {
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    const names = ["color", "background-color", "fill", "stroke", "font", "text-align", "float", "margin", "padding"];
    const size = [box.width, box.height].map(Math.round);
    return [element.tagName, ...size, ...names.map(name => style.getPropertyValue(name))];
})"""


@pytest.fixture(scope="module")
def fragments(judge):
    shown = []
    for name, file in SHOWN.items():
        code = (ROOT / "examples/class" / file).read_text()
        work = Work.of(Source.from_text(file, code), COURSE.assignment("essentials"))
        shown.append(render_exercise(exercise_result((work.programs[name], judge(name, code)), work.source), file))
    return "".join(shown)


@pytest.fixture(scope="module")
def lab(browser, fragments, tmp_path_factory):
    """Gives a function that opens a trusted notebook, which holds the fragments, in a theme."""
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    output = nbformat.v4.new_output("display_data", {"text/html": fragments})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("check(sigmoid)", outputs=[output])])
    nbformat.write(notebook, folder / "work.ipynb")
    own = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")} | {"HOME": str(folder)}
    signed = python("-c", "from nbformat.sign import main; main()", "work.ipynb", cwd=folder, env=own)
    assert signed.returncode == 0, signed.stderr
    settings = folder / "CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=os.environ | own) as server:

        def open_in(theme):
            while not (pages := list(folder.glob("RUNTIME/jpserver-*-open.html"))):
                assert server.poll() is None
                time.sleep(0.1)
            url = json.loads(next(pages[0].parent.glob("jpserver-*.json")).read_text())["url"]
            (settings / "themes.jupyterlab-settings").write_text(json.dumps({"theme": theme}))
            page = browser.new_page(viewport={"width": 1400, "height": 2400})
            page.set_default_timeout(300_000)
            page.goto(f"{url}lab/tree/work.ipynb?token={token}")
            page.wait_for_selector(f'body[data-jp-theme-name="{theme}"] .jp-RenderedHTMLCommon .finding')
            page.wait_for_selector("#jupyterlab-splash", state="detached")
            return page

        yield open_in
        server.kill()


@pytest.mark.parametrize("theme", THEMES)
def test_a_finding_looks_the_same_in_jupyterlab_as_on_a_blank_page(browser, fragments, lab, theme):
    page, blank = lab(theme), browser.new_page(viewport={"width": 1400, "height": 2400})
    width = page.locator(".tensorgrade").first.bounding_box()["width"]
    blank.set_content(f'<!doctype html><div style="width: {width}px">{fragments}</div>')
    assert page.eval_on_selector_all(".page.inline", LOOKS) == blank.eval_on_selector_all(".page.inline", LOOKS)
    for label in page.locator(".finding dt").all():
        assert label.bounding_box()["width"] > 80
    assert page.locator(".meter svg").first.bounding_box()["height"] == 18
    assert page.locator(".boundary circle").first.bounding_box()["width"] > 2
    page.close()
