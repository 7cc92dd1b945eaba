"""The learner's report: one HTML file that needs nothing else."""

import base64
from functools import cache, lru_cache

import jinja2
from markupsafe import Markup, escape

from grader.reporting import charts, text
from grader.results.result import ExerciseResult, Result


def render_report(result: Result) -> str:
    return with_new_heading(environment().get_template("report_exercises.html").render(result=result), result)


def with_new_heading(report: str, result: Result) -> str:
    """Puts the score and the deadline above a report's exercises. No text of a user's can hold the tag between them."""
    heading = environment().get_template("report_heading.html").render(result=result)
    return f"{heading}\n{report[report.index('<main>') :]}"


def render_exercise(exercise: ExerciseResult, file: str) -> str:
    """A fragment to show under a notebook's cell."""
    return environment().get_template("inline.html").render(exercise=exercise, file=file)


@cache
def environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("grader.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "prose": _prose,
        "points": text.points,
        "earned_in": lambda exercise, result: result.earned(exercise),
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    environment.globals |= {"labels": text.LABELS, "place": text.place, "layout": charts}
    return environment


@lru_cache(4096)
def _prose(sentence: str) -> Markup:
    """Escapes the text, and sets what stands between backticks as code."""
    parts = sentence.split("`")
    if len(parts) % 2 == 0:
        return escape(sentence)
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))
