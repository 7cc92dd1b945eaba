import re

from benchmarks.cohort import code_of
from grader.author.answers import read_alternatives
from grader.classroom.class_report.fingerprints import Fingerprints
from grader.classroom.class_report.similarity import Similarity
from grader.classroom.gradebook.archive import Texts
from grader.reading.solution import read_solution
from grader.reading.stubs import read_handout
from grader.results.result import CodeLine, ExerciseResult, Result
from tests.support import COURSE

ESSENTIALS = COURSE.assignment("essentials")
MATRIX = "make_confusion_matrix"
SOLUTIONS = {name: code_of(program) for name, program in read_solution(ESSENTIALS).programs.items()}
OWN_WAYS = [code_of(each.program) for each in read_alternatives(ESSENTIALS) if each.program.name == MATRIX]


def groups_among(tmp_path, answers):
    similarity = Similarity(
        Texts(stubs=read_handout(ESSENTIALS).stubs, solutions=SOLUTIONS), Fingerprints(tmp_path / "kept")
    )
    for student, own in answers.items():
        exercises = [
            ExerciseResult(name=name, outcome="passed", score=1, max_score=1, code=[CodeLine(None, 1, code)])
            for name, code in own.items()
        ]
        similarity.add(
            Result(student=student, assignment="", title="", file="", score=1, max_score=1, exercises=exercises)
        )
    return [(group.students, group.with_reference, list(group.shares)) for group in similarity.groups()]


def disguised(code):
    renamed = re.sub(r"\b(y_true|y_pred|matrix|ax|row|column|size|names)\b", r"my_\1", code)
    return renamed.replace(":\n", ":  # my own idea\n\n") + "\n    print('done')"


def test_disguised_copies_are_found_and_honest_work_is_not(tmp_path):
    # Everybody has the same one-liners, and the same fix of the stubs' bugs.
    answers = {f"honest{number}": SOLUTIONS | {MATRIX: code} for number, code in enumerate(OWN_WAYS)}
    assert groups_among(tmp_path, answers) == []
    longest = max(range(len(OWN_WAYS)), key=lambda number: len(OWN_WAYS[number]))
    answers |= {"copier": {MATRIX: disguised(OWN_WAYS[longest])}, "finder": {MATRIX: disguised(SOLUTIONS[MATRIX])}}
    expected = [(("finder",), True, [MATRIX]), (("copier", f"honest{longest}"), False, [MATRIX])]
    assert groups_among(tmp_path, answers) == expected
    # Again, from the kept fingerprints.
    assert groups_among(tmp_path, answers) == expected
