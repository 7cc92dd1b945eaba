"""Turns what is known into grades. `grade_class` reads no file and no clock, and changes nothing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.classroom.gradebook.attempts import has_answers, latest, timings
from grader.classroom.gradebook.events import Attempt, ExerciseScore, Extended, Scored
from grader.classroom.gradebook.facts import Facts
from grader.classroom.gradebook.marks import Marking
from grader.classroom.gradebook.people import People, Student
from grader.classroom.intake.roster import Roster
from grader.reading.submission import HandIn
from grader.reporting.text import points
from grader.results.result import Lateness, Mark, Standing

NOTHING = "handed in nothing"


@dataclass(slots=True)
class Grade:
    """What one attempt gives a student. `timing` is the hand-in whose time counts."""

    student: Student
    attempt: Attempt | None
    scored: Scored | None
    standing: Standing
    earned: dict[str, float | None]
    timing: HandIn
    extension: timedelta
    # On the grade that counts: that of each attempt, itself among them.
    tried: tuple["Grade", ...] = field(default=(), compare=False, repr=False)

    @property
    def work(self) -> str:
        return self.attempt.work if self.attempt else ""

    @property
    def status(self) -> str:
        return "excused" if self.standing.is_excused else "; ".join(self.standing.pending) or "graded"

    @property
    def so_far(self) -> float:
        """With nothing for what waits for a person."""
        if self.standing.given is not None:
            return self.standing.given
        return round(max(sum(each or 0 for each in self.earned.values()) - self.standing.late_penalty, 0), 6)


@dataclass(frozen=True)
class Grades:
    by_student: dict[str, Grade]
    notes: list[str]  # those that are about no one student

    def students_by(self, reasons: Callable[[Grade], list[str]]) -> dict[str, list[str]]:
        students: dict[str, list[str]] = {}
        for student, grade in self.by_student.items():
            for reason in reasons(grade):
                students.setdefault(reason, []).append(student)
        return students

    def students_by_note(self) -> dict[str, list[str]]:
        return self.students_by(lambda grade: grade.standing.notes)

    def absent(self) -> list[Grade]:
        """Those who have neither handed anything in, nor been given a grade or an excuse."""
        return [grade for grade in self.by_student.values() if not grade.attempt and grade.standing.pending]


def grade_class(facts: Facts, roster: Roster, people: People) -> Grades:
    rules = _Rules(facts, roster, people)
    students = (each for each in people.students.values() if not facts.dossier(each.id).is_removed)
    grades = {student.id: rules.grade(student) for student in students}
    _note_disagreements(grades)
    return Grades(grades, rules.notes)


def _note_disagreements(grades: dict[str, Grade]) -> None:
    matches = Counter(grade.student.person.id for grade in grades.values() if grade.student.person)
    for grade in grades.values():
        if grade.student.person and matches[grade.student.person.id] > 1:
            grade.standing.notes.append("more than one student matches the same person on the roster")
        partners = (grades[name] for name in grade.standing.partners if name in grades)
        if any(each.work == grade.work and each.earned != grade.earned for each in partners):
            grade.standing.notes.append("partners have different marks for the same work; `grader mark` gives them one")


class _Rules:
    def __init__(self, facts: Facts, roster: Roster, people: People) -> None:
        self._facts, self._roster, self._people, self._policy = facts, roster, people, facts.policy
        self._maxima, self._max_score = facts.defined.maxima, facts.defined.max_score
        self._extensions: dict[str, Extended] = {}
        self._doubted: dict[str, str] = {}  # the name on an extension that may be theirs
        self.notes: list[str] = []
        self._assign_extensions()

    def grade(self, student: Student) -> Grade:
        dossier, marking = self._facts.dossier(student.id), Marking(student.id, self._facts)
        timed = enumerate(zip(dossier.attempts, timings(dossier.attempts, self._facts.scores), strict=True), start=1)
        tried = tuple(self._try(student, marking, number, *each) for number, each in timed)
        grade = self._counting(tried, dossier.chosen) if tried else self._try(student, marking, 0, None, HandIn())
        grade.tried = tried
        if len(tried) > 1:
            grade.standing.notes += _about_other_attempts(grade)
        if self._roster.people and student.person is None:
            grade.standing.notes.append("nobody on the roster matches")
        return grade

    def _assign_extensions(self) -> None:
        unassigned: dict[str, list[str]] = {}
        for extension in self._facts.extensions:
            is_known = extension.is_known and extension.who in self._people.students
            found = [extension.who] if is_known else self._people.matching(extension.who)
            unassigned.pop(extension.who.casefold(), None)
            if len(found) == 1:
                self._extensions[found[0]] = extension
                # Naming one of the namesakes says who was meant.
                unassigned = {who: others for who, others in unassigned.items() if found[0] not in others}
            elif not extension.is_taken_back:
                unassigned[extension.who.casefold()] = found
        typed = {each.who.casefold(): each.who for each in self._facts.extensions}
        for who, found in unassigned.items():
            self._doubted |= dict.fromkeys(found, typed[who])
            self.notes.append(f"The extension for {typed[who]!r} matches {' and '.join(found) or 'nobody'}.")

    def _counting(self, tried: tuple[Grade, ...], chosen: int | None) -> Grade:
        by_id = {each.attempt.id: each for each in tried if each.attempt}
        if len(tried) == 1 or chosen in by_id:
            return by_id.get(chosen or 0, tried[0])
        attempts = [each.attempt for each in tried if each.attempt]
        candidates = (
            [each for each in attempts if has_answers(each, by_id[each.id].scored)]
            or [each for each in attempts if each.work and not each.resembles]
            or attempts
        )
        if self._policy.counts == "best":
            # What is unmarked is taken as full marks, so it is marked for as long as it could be the best.
            hopes = {each.id: self._at_best(by_id[each.id]) for each in candidates}
            highest = max(hopes.values())
            candidates = [each for each in candidates if hopes[each.id] == highest]
        return by_id[latest(candidates).id]

    def _at_best(self, grade: Grade) -> tuple[float, bool]:
        if grade.standing.score is not None:
            return grade.standing.score, True
        hoped = sum(self._maxima[name] if earned is None else earned for name, earned in grade.earned.items())
        lateness = grade.standing.lateness
        return round(max(hoped - self._policy.penalty(lateness.days if lateness else 0, self._max_score), 0), 6), False

    def _try(self, student: Student, marking: Marking, number: int, attempt: Attempt | None, timing: HandIn) -> Grade:
        """The grade, should this attempt count."""
        dossier, work = self._facts.dossier(student.id), attempt.work if attempt else ""
        scored = self._facts.scores.get(work)
        marks, pending, notes = marking.of(work)
        exercises = scored.exercises if scored else {}
        earned = {
            name: marks.get(name, _NO_MARK).applied_to(exercises[name].points if name in exercises else None)
            for name in self._maxima
        }
        standing = Standing(None, marks=marks, notes=notes, attempt=number)
        # Canvas' file names run a name together, so those are no name to show.
        standing.name = student.name if student.person or student.hand_in.system != "canvas" else ""
        grade = Grade(student, attempt, scored, standing, earned, timing, timedelta())
        standing.pending = self._waiting_for(grade) + pending
        if attempt:
            standing.partners = [name for name in attempt.group if name != student.id]
            if attempt.resembles and dossier.chosen != attempt.id:
                standing.pending.append(
                    f"it looks like work for {attempt.resembles}; `grader attempts --choose` counts it anyway"
                )
            self._apply_deadline(grade, attempt)
        if scored:
            standing.notes += self._about_scoring(scored)
        self._apply_decision(grade)
        return grade

    def _waiting_for(self, grade: Grade) -> list[str]:
        scored, marks = grade.scored, grade.standing.marks
        unsettled = [name for name, earned in grade.earned.items() if earned is None]
        if scored is None:
            reason = f"not graded: {grade.attempt.problem}" if grade.attempt else NOTHING
            return [reason] if unsettled or not grade.earned else []
        has_fault = any(each.outcome == "grader_fault" for each in scored.exercises.values())
        maxima = {name: each.max_score for name, each in scored.exercises.items()}
        if maxima.keys() != self._maxima.keys() or (maxima != self._maxima and not has_fault):
            return ["the exercises or their points have changed since it was graded"]
        return [_why_unsettled(name, scored.exercises[name], marks.get(name, _NO_MARK)) for name in unsettled]

    def _about_scoring(self, scored: Scored) -> list[str]:
        notes = [f"it scores 0, because {each.why}" for each in scored.exercises.values() if each.subject == "file"][:1]
        if scored.checks_digest != self._facts.defined.checks_digest:
            notes.append("the checks or the grader have changed since it was graded; run `grader regrade`")
        return notes

    def _apply_deadline(self, grade: Grade, attempt: Attempt) -> None:
        standing, policy, student = grade.standing, self._policy, grade.student
        participant = self._roster.worksheet and self._roster.participant(student.id, student.hand_in)
        if participant and participant.is_draft:
            standing.notes.append("Moodle has it as a draft, which was never submitted")
        # A group has the latest due date of any member.
        if due := max(filter(None, map(self._due_for, attempt.members)), default=None):
            grade.extension = due - policy.due if policy.due else timedelta()
            lateness = policy.lateness(grade.timing, due, bool(grade.extension))
            standing.lateness = lateness if lateness.days or lateness.is_extended else None
            standing.notes += _doubts(grade.timing, lateness) if policy.percent_per_day and grade.scored else []
        penalised = self._facts.dossier(student.id).penalised
        if policy.percent_per_day is not None:
            penalty = policy.penalty(standing.lateness.days if standing.lateness else 0, self._max_score)
            standing.late_penalty = min(penalty, max(sum(each or 0 for each in grade.earned.values()), 0)) or 0
        elif penalised and penalised.work == attempt.work:
            standing.late_penalty = penalised.points
        if standing.late_penalty and student.id in self._doubted:
            standing.pending.append(f"the extension for {self._doubted[student.id]!r} may be theirs; give it by id")

    def _due_for(self, name: str) -> datetime | None:
        due, student = self._policy.due, self._people.students[name]
        if due and name in self._extensions:
            due = self._policy.extended(due, self._extensions[name])
        participant = self._roster.worksheet and self._roster.participant(name, student.hand_in)
        own = self._policy.aware(participant.due) if participant and participant.due else None
        return max(due, own) if due and own else due or own

    def _apply_decision(self, grade: Grade) -> None:
        standing, decided = grade.standing, self._facts.dossier(grade.student.id).decided
        decided = None if decided and decided.is_taken_back else decided
        if decided and decided.is_excused:
            standing.is_excused = True
        elif decided and decided.work != grade.work:
            standing.pending.append("other work has come in since you gave the grade; give it again, or clear it")
        elif decided and (decided.points or 0) > self._max_score:
            standing.pending.append("the grade that you gave is more than the assignment is now worth")
        elif decided:
            standing.given = decided.points
        if standing.is_excused or standing.given is not None:
            standing.pending, standing.late_penalty, standing.lateness = [], 0, None
        standing.score = None if standing.pending or standing.is_excused else grade.so_far


_NO_MARK = Mark()


def _why_unsettled(name: str, score: ExerciseScore, mark: Mark) -> str:
    if mark.is_stale:
        return f"{name} was handed in again after it was marked"
    if mark.is_too_high:
        return f"{name} has a mark above its {points(score.max_score)} points; mark it again"
    if score.outcome == "held":
        return f"{name} is held. {score.why.removesuffix('.')}"
    return f"{name} {'had a grader fault' if score.outcome == 'grader_fault' else 'is not marked'}"


def _about_other_attempts(counting: Grade) -> list[str]:
    notes, number = [], counting.standing.attempt
    others = [each for each in counting.tried if each.standing.attempt != number and each.attempt]
    if counting.standing.given is None and any(each.scored and _gain(each, counting) > 0 for each in others):
        notes.append("another attempt would give a higher grade; see `grader attempts`")
    for later in (each for each in others if each.standing.attempt > number and each.work != counting.work):
        assert later.attempt and counting.attempt
        if later.attempt.hand_in.time_is_old:
            notes.append(UNORDERED)
        elif not has_answers(later.attempt, later.scored):
            notes.append("the last attempt has no answers for this assignment, so an earlier one counts")
    return list(dict.fromkeys(notes))


UNORDERED = (
    "other work has come with the same time in the worksheet, and does not count; "
    "grade it again with a fresh worksheet, or choose it with `grader attempts`"
)


def _gain(other: Grade, counting: Grade) -> float:
    """What waits for a person is taken to be as good in both attempts, unless only the other has an answer."""
    gain, own = 0.0, counting.scored.exercises if counting.scored else {}
    for name, earned in other.earned.items():
        if (now := counting.earned[name]) is not None and earned is not None:
            gain += earned - now
        elif now == 0 and name in own and own[name].outcome == "not_started":
            gain += own[name].max_score
    return round(gain - other.standing.late_penalty + counting.standing.late_penalty, 6)


def _doubts(timing: HandIn, lateness: Lateness) -> list[str]:
    if timing.time_is_old:
        return ["the work is newer than the worksheet that gives its time; grade it again with a fresh worksheet"]
    if lateness.handed_in:
        return []
    if not timing.marked_late:
        return [] if timing.system == "canvas" else ["it has no hand-in time, so it counts as on time"]
    counted = "as within the extension" if lateness.is_extended else "as one day late"
    return [f"Canvas marks it late but gives no time, so it counts {counted}"]
