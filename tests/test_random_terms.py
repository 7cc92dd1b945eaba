"""Random terms, with every slip that an instructor can make, beside a small model of the rules."""

import random
import re
from dataclasses import dataclass, field

import pytest

from grader.batch.cache import Cache
from grader.classroom.gradebook.book import open_book
from grader.classroom.gradebook.events import Marked
from grader.results.folder import OutputFolder
from tests.classroom import GOOD, NEXT_WEEK, REWRITTEN, WEAK, WRITTEN, blackboard
from tests.support import MISTAKEN, RIGHT, killed_at_step, nbgraders_gradebook

STUDENTS = ("ana", "bo", "cy")
# For each piece of work: its code, its points for `accuracy`, and which essay it has.
WORKS = {
    "good": (GOOD, 1, None),
    "weak": (WEAK, 0, None),
    "right": (RIGHT, 1, "first"),
    "mistaken": (MISTAKEN, 0, "first"),
    "rewritten": (REWRITTEN, 1, "second"),
    "empty": ("pass", 0, None),
}
DUE_DAY = 3


def answer(work, exercise):
    return (
        "none" if work == "empty" else WORKS[work][1 if exercise == "accuracy" else 2] or "none" * (exercise == WRITTEN)
    )


@dataclass
class Model:
    """The state after some steps. `scored` holds each work with the essay's worth when it was checked."""

    scored: set
    worth: float = 2
    counts: str = "latest"
    attempts: dict = field(default_factory=dict)  # by student: each a day and a work, in the order of arrival
    marks: list = field(default_factory=list)
    extensions: dict = field(default_factory=dict)
    chosen: dict = field(default_factory=dict)
    removed: set = field(default_factory=set)

    def apply(self, kind, *details):
        if kind == "grade":
            download, self.worth = details
            for student, *attempt in download:
                own = self.attempts.setdefault(student, [])
                own += [tuple(attempt)] * (tuple(attempt) not in own)
        elif kind == "mark":
            self.marks.append(details)
        elif kind in ("extensions", "chosen"):
            getattr(self, kind)[details[0]] = details[1]
        elif kind == "remove":
            self.removed.add(*details)
        elif kind == "counts":
            self.counts = details[0]

    def points(self, student, work, exercise):
        most = 1 if exercise == "accuracy" else self.worth
        marks = [(marked, points) for *who, marked, points in self.marks if who == [student, exercise]]
        for_this = [points for marked, points in marks if answer(marked, exercise) == answer(work, exercise)]
        mark = (for_this or [points for _, points in marks] or [None])[-1]
        if mark is not None:
            return mark if for_this and mark <= most else None
        return WORKS[work][1] if exercise == "accuracy" else None if WORKS[work][2] else 0

    def grade(self, student, attempt):
        """The grade, and the most that it could become."""
        work = attempt[1]
        first = min(each for each, other in self.attempts[student] if other == work)
        penalty = min(max(first - DUE_DAY - self.extensions.get(student, 0), 0) * 0.1, 1) * (7 + self.worth)
        parts = [self.points(student, work, name) for name in ("accuracy", WRITTEN)]
        at_best = sum(most if got is None else got for got, most in zip(parts, (1, self.worth), strict=True))
        hoped = round(max(6 * (work != "empty") + at_best - penalty, 0), 4)
        return hoped if None not in parts and (work, self.worth) in self.scored else None, hoped

    def counting(self, student):
        own = self.attempts[student]
        if self.chosen.get(student) in own:
            return self.chosen[student]
        candidates = [each for each in own if each[1] != "empty"] or own
        if self.counts == "latest":
            return max(candidates)
        grades = {each: self.grade(student, each) for each in candidates}
        return max(candidates, key=lambda each: (grades[each][1], grades[each][0] is not None, each))

    def view(self):
        students = (each for each in self.attempts if each not in self.removed)
        return {each: (self.grade(each, self.counting(each))[0], sorted(self.attempts[each])) for each in students}


class Term:
    def __init__(self, room, seed):
        self.room, self.rng = room, random.Random(seed)
        self.steps, self.scored = {}, set()  # the steps by their number in the history
        self.handed_in, self.downloads, self.worth, self.marks_given = [], [], 2, 0
        room.run("due", f"2027-03-{DUE_DAY:02}", "--zone", "UTC", "--percent-per-day", "10")
        self.resubmit(students=STUDENTS)
        self.first = max(self.steps)

    def model(self, *more):
        undone, model = set(), Model(self.scored)
        for number, step in sorted(self.steps.items(), reverse=True):
            undone |= {step[1]} if step[0] == "undo" and number not in undone else set()
        for step in (*(step for number, step in sorted(self.steps.items()) if number not in undone), *more):
            model.apply(*step)
        self.undone = undone
        return model

    def book(self):
        return open_book(OutputFolder(self.room.out), "metrics")

    def do(self, step, command, *arguments, checked=()):
        """Sometimes the command is killed. It must then have happened whole, or not at all."""
        before, arguments = len(self.book().history), self.room.arguments(command, *arguments)
        is_killed = (
            bool(self.steps) and self.rng.random() < 0.25 and killed_at_step(self.rng.randint(1, 40), *arguments)
        )
        if not is_killed and len(self.book().history) == before:
            self.room.run(command, *arguments[2:-4])
        if (after := len(self.book().history)) > before:
            self.steps[after] = step
            model = self.model()
            works = [work for each in checked for _, work in model.attempts.get(each, ())]
            works += [work for student, _, work, _ in model.marks if student in checked]
            self.scored |= {(work, self.worth) for work in works}
        elif not is_killed:
            assert self.model(step).view() == self.model().view()

    def grade(self, download):
        files = {blackboard(student, day): WORKS[work][0] for student, day, work in download}
        self.do(("grade", download, self.worth), "grade", self.room.zip(files), checked={each[0] for each in download})

    def resubmit(self, students=()):
        for student in students or [self.rng.choice(STUDENTS)]:
            day = 1 + sum(each[0] == student for each in self.handed_in)
            self.handed_in.append((student, day, self.rng.choice([*WORKS][: 5 if students else 6])))
        # Some systems give every attempt, and some only the latest.
        latest = {each[0]: each for each in self.handed_in}.values()
        self.downloads.append(self.rng.choice([[*self.handed_in], [*latest]]))
        self.grade(self.downloads[-1])

    def older_zip(self):
        self.grade(self.rng.choice(self.downloads))

    def wrong_zip(self):
        self.room.grade({blackboard(student, 28): NEXT_WEEK for student in STUDENTS}, status=2)

    def regrade(self):
        self.do(("grade", [], self.worth), "regrade", checked=self.model().view())

    def edit_course(self):
        self.worth, settings = 3 - self.worth, self.room.course / "assignments/metrics/assignment.toml"
        settings.write_text(re.sub(r"written_points = \d", f"written_points = {self.worth}", settings.read_text()))

    def a_mark(self):
        model, exercise = self.model(), self.rng.choice([WRITTEN, WRITTEN, "accuracy"])
        student = self.rng.choice(sorted(model.view()))
        points = self.rng.choice([None, 0, 0.5, model.worth if exercise == WRITTEN else 1])
        return "mark", student, exercise, model.counting(student)[1], points

    def mark(self):
        _, student, exercise, _, points = step = self.a_mark()
        self.do(step, "mark", student, exercise, "--clear" if points is None else points)

    def mark_in_formgrader(self):
        _, student, exercise, work, points = self.a_mark()
        self.room.run("report")
        with nbgraders_gradebook(self.room.out) as gradebook:
            grade = gradebook.find_grade(exercise, "metrics", "metrics", student)
            if points is None or grade.manual_score == points:
                return
            grade.manual_score, grade.needs_manual_grade = points, False
        self.steps[len(self.book().history)] = "mark", student, exercise, work, points

    def extend(self):
        student, days = self.rng.choice(STUDENTS), self.rng.randint(1, 3)
        self.do(("extensions", student, days), "extend", student, "--days", days)

    def choose(self):
        student = self.rng.choice(sorted(self.model().view()))
        number = self.rng.randrange(len(own := self.model().attempts[student]))
        arrived = [each.hand_in.at.day for each in self.book().facts.dossier(student).attempts]
        self.do(("chosen", student, own[number]), "attempts", student, "--choose", arrived.index(own[number][0]) + 1)

    def change_the_rule(self):
        counts = self.rng.choice(["best", "latest"])
        self.do(("counts", counts), "attempts", "--counts", counts)

    def remove(self):
        if "cy" in self.model().view():
            self.do(("remove", "cy"), "remove", "cy")

    def undo(self):
        self.model()
        if numbers := [each for each in self.steps if each > self.first and each not in self.undone]:
            number = self.rng.choice(numbers[-4:])
            self.do(("undo", number), "undo", number)

    def check(self):
        book, names, view = self.book(), {code: name for name, (code, *_) in WORKS.items()}, {}
        for student, score in self.room.scores().items():
            attempts = book.facts.dossier(student).attempts
            kept = [(each.hand_in.at.day, book.archive.submission(each.work, student).source) for each in attempts]
            view[student] = (
                float(score) if score else None,
                sorted((day, names[code.cells[0].text]) for day, code in kept),
            )
        assert view == self.model().view()
        marks = [event for change in book.history for event in change.events if isinstance(event, Marked)]
        given = [step for step in self.steps.values() if step[0] == "mark"]
        assert [(*each.students, each.exercise, each.points) for each in marks] == [
            (*each[1:3], each[4]) for each in given
        ]

    def check_copies(self):
        """After any command that writes, the results and nbgrader's gradebook agree with the history."""
        self.room.run("report")
        folder, expected = (
            OutputFolder(self.room.out),
            {name: grade for name, (grade, _) in self.model().view().items()},
        )
        assert {each: folder.load(each, "metrics").standing.score for each in folder.students("metrics")} == expected
        with nbgraders_gradebook(self.room.out) as gradebook:
            submissions = gradebook.assignment_submissions("metrics")
            theirs = {each.student_id: round(each.score - each.late_submission_penalty, 4) for each in submissions}
        assert {name: None if expected[name] is None else score for name, score in theirs.items()} == expected


ACTIONS = [
    *[Term.resubmit, Term.mark, Term.undo] * 3,
    *[Term.older_zip, Term.mark_in_formgrader, Term.regrade] * 2,
    *[Term.wrong_zip, Term.edit_course, Term.extend, Term.choose, Term.change_the_rule, Term.remove],
]


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_no_attempt_or_mark_is_lost_and_every_grade_is_the_models(room, seed, monkeypatch):
    # With the verdicts of both versions of the course at hand, little needs to be run.
    monkeypatch.setattr(Cache, "drop_outdated", lambda *_: None)
    term = Term(room, seed)
    for number in range(1, 41):
        term.rng.choice(ACTIONS)(term)
        term.check()
        if number % 10 == 0:
            term.check_copies()


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(100 if metafunc.config.getoption("full") else 6))
