"""What a marker reads in the terminal: each answer that waits for a person, under its rubric."""

from collections.abc import Iterator

from grader.classroom.gradebook.archive import Texts
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.grades import Grade
from grader.reporting.text import LABELS, finding_text, points
from grader.results.result import ExerciseResult, Result


def marking_lines(book: Book, grades: list[Grade], exercise: str | None) -> Iterator[str]:
    """The answers that wait for a mark, an exercise at a time; or those to `exercise`, marked or not."""
    answers: dict[str, list[str]] = {name: [] for name in book.facts.defined.maxima}
    for grade in (each for each in grades if each.scored):
        result = book.result(grade)
        for each in result.exercises:
            if each.name == exercise if exercise else _waits(result, each):
                answers.setdefault(each.name, []).extend(_answer_lines(book, result, each, grade))
    if not any(answers.values()):
        yield "There is no answer to show." if exercise else "No answer waits for a mark."
        return
    rubrics = book.archive.get(book.facts.defined.texts, Texts).rubrics
    for name in filter(answers.get, answers):
        yield f"{name}, out of {points(book.facts.defined.maxima.get(name, 0))}"
        yield from (f"  [{points(worth)}] {words}" for words, worth in rubrics.get(name, {}).items())
        yield from (*answers[name], "")
    yield f"Give a mark with: grader mark {book.assignment} STUDENT EXERCISE POINTS"


def _waits(result: Result, exercise: ExerciseResult) -> bool:
    return result.earned(exercise) is None and exercise.outcome != "grader_fault"


def _answer_lines(book: Book, result: Result, exercise: ExerciseResult, grade: Grade) -> Iterator[str]:
    earned = result.earned(exercise)
    state = LABELS[exercise.outcome][1] if earned is None else f"has {points(earned)}"
    yield from ("", f"{result.student}: {state}")
    text = exercise.written_answer.split("\n") if exercise.written_answer else [line.text for line in exercise.code]
    # The bar keeps a student's text from passing for a line of ours.
    yield from (f"  | {line.expandtabs(4)}" for line in text)
    if exercise.findings:
        yield from (f"  {line}" for line in finding_text(exercise, result.file).split("\n"))
    if exercise.picture and grade.work == book.grades.by_student[result.student].work:
        yield f"  The picture is in {book.folder.report_path(result.student, book.assignment)}#{exercise.name}"
    elif exercise.picture:
        yield "  It has a picture, which the report shows once this attempt is the one that counts."
