"""Whatever a learner writes in answer to a question reaches a person, as typed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.reading.work import Work
from tests.support import METRICS, RIGHT, UNWRITTEN, grader, results_of, small_course, source_of, succeed

SCRIPT, NOTEBOOK = (path.read_text() for path in METRICS.stubs)
EMPTY = 'precision_or_recall = """\n\n"""'
WORDS = [
    "recall",
    "is",
    "better",
    "x = 1",
    '"',
    "'",
    '"""',
    "\\frac{a}{b}",
    "\\",
    "(",
    ")",
    "#",
    "%",
    "é",
    "if",
    ":",
    "{}",
]
sentences = st.lists(st.sampled_from(WORDS), max_size=6).map(
    lambda words: " ".join(["Missed cases matter", *words, "so."])
)
paragraphs = st.lists(sentences, min_size=1, max_size=3)


def written(text):
    return Work.of(source_of(text), METRICS).programs["precision_or_recall"].written


def notebook_with(text, place, kind="markdown"):
    notebook = json.loads(NOTEBOOK)
    notebook["cells"].insert(len(notebook["cells"]) - place, {"cell_type": kind, "source": text, "metadata": {}})
    return json.dumps(notebook)


def commented(text):
    return "\n".join(f"# {line}" for line in text.split("\n"))


PLACES = [
    lambda text: SCRIPT.replace(EMPTY, f'precision_or_recall = """\n{text}\n"""'),
    lambda text: SCRIPT.replace(EMPTY, f'precision_or_recall = """{text}"""'),
    lambda text: SCRIPT.replace(EMPTY, f'precision_or_recall = "{text}"'),
    lambda text: SCRIPT.replace(EMPTY, f"precision_or_recall = {text}"),
    lambda text: SCRIPT.replace(EMPTY, f'precision_or_recal = """\n{text}'),
    lambda text: SCRIPT.replace(EMPTY, f"{text}\n{EMPTY}"),
    lambda text: SCRIPT.replace(EMPTY, f"{EMPTY} {text}"),
    lambda text: SCRIPT.replace(EMPTY, f"{commented(text)}\n{EMPTY}"),
    lambda text: SCRIPT.replace(EMPTY, f"{EMPTY}\n{commented(text)}\nprint(precision_or_recall)"),
    lambda text: SCRIPT.replace(EMPTY, text),
    lambda text: SCRIPT.replace("# A screening", f"{commented(text)}\n# A screening"),
    lambda text: f"{SCRIPT}\n\n{text}",
    *(lambda text, place=place: notebook_with(text, place) for place in range(3)),
    lambda text: notebook_with(text, 0, "raw"),
    lambda text: notebook_with(text, 1, "code"),
]


@pytest.mark.parametrize("place", PLACES)
@given(paragraphs)
def test_every_line_reaches_the_marker(place, lines):
    answer = written(place("\n".join(lines)))
    assert [line for line in lines if line not in answer] == []
    assert "screening" not in answer


@pytest.mark.parametrize(
    "text",
    [SCRIPT, NOTEBOOK, UNWRITTEN, UNWRITTEN + SCRIPT[SCRIPT.index("# A screening") :], notebook_with("My name", 8)],
    ids=["script", "notebook", "left out", "below other answers", "text at another exercise"],
)
def test_an_untouched_question_is_not_started(text):
    assert written(text) == ""


def test_a_clean_answer_is_its_text_alone():
    assert written(RIGHT) == RIGHT.split('"""')[-2].strip()


def test_an_answer_in_a_text_cell_survives_a_regrade_and_a_new_one_needs_marking_again(tmp_path):
    options = ("--course", small_course(tmp_path / "course"), "--out", tmp_path / "out", "--json")

    def hand_in(text):
        (tmp_path / "ada.ipynb").write_text(notebook_with(text, 0))
        return results_of(grader("grade", "metrics", tmp_path / "ada.ipynb", *options))["ada"]

    hand_in("Recall, by far.")
    succeed("mark", "metrics", "ada", "precision_or_recall", "2", "--out", tmp_path / "out")
    result = results_of(grader("regrade", "metrics", *options, "--no-cache"))["ada"]
    assert result["exercises"]["precision_or_recall"]["written_answer"] == "Recall, by far."
    assert (result["standing"]["score"], hand_in("Precision.")["standing"]["score"]) == (2, None)
