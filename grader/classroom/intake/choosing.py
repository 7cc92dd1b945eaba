"""Finds, among a student's files, the one to grade and the modules and data files beside it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import groupby

from grader.classroom.intake.data_files import offered_with
from grader.classroom.intake.deliveries import NO_CODE, Delivery, Skipped, is_code, is_named_after, stem
from grader.classroom.intake.files import MAX_ENTRIES, MAX_INNER_ZIP_BYTES, File, Refused, files_in_zip
from grader.classroom.intake.kept import read_kept
from grader.course import Assignment
from grader.reading.canonical import Canonical
from grader.reading.handed_in import Released, with_files
from grader.reading.source import (
    MAX_CODE_CHARACTERS,
    MAX_FILE_BYTES,
    Source,
    Unreadable,
    parse_source,
    refuse_if_too_large,
)
from grader.reading.stubs import read_handout
from grader.reading.submission import Submission
from grader.reading.work import Work

MAX_NESTING = 4
MAX_ZIPS = 100
MAX_CODE_FILES = 2000
MAX_CODE_BYTES = 500_000_000
_MAX_CANDIDATES = 30
_MAX_LISTED = 10
_IMPORTING = re.compile(r"(?:\bfrom [\w. ]{1,200})?(?:\bimport\b|%run )(?:\s*\([^)]{0,2000}|.*)")
_PLAIN_SUFFIXES = ("", ".txt", ".json")


@dataclass
class _Candidate:
    delivery: Delivery
    file: File
    submission: Submission
    # The digest of each exercise's answer, where it has one.
    answers: dict[str, str]
    imports: set[str]
    is_begun: bool


class Chooser:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._handout = assignment, read_handout(assignment)
        self._released = Released(assignment)
        names = "|".join(assignment.exercises)
        self._mention = re.compile(
            rf"(def|class)\s+({names})\b|\b({names})\s*[=:]|import.{{0,300}}\b({names})\b".encode()
        )

    def choose(self, attempts: list[Delivery]) -> Iterator[Submission | Skipped]:
        for rivals in in_order(attempts):
            yield from (found for _, found in self.choose_among(rivals))

    def choose_among(self, rivals: list[Delivery]) -> list[tuple[Delivery, Submission | Skipped]]:
        """At most one submission, and all that is passed over; each with the delivery that it is from."""
        try:
            with ExitStack() as opened:
                found = list(self._among(rivals, opened))
        except Exception as error:  # One student's files must not stop the class.
            reason = str(error) if isinstance(error, Refused) else f"it cannot be read ({error!r})"
            found = [Skipped(rivals[0].where, reason, is_work=True, student=rivals[0].student)]
        return [each if isinstance(each, tuple) else (rivals[0], each) for each in found]

    def _among(self, deliveries: list[Delivery], opened: ExitStack) -> Iterator[tuple[Delivery, Submission] | Skipped]:
        student = deliveries[0].student
        unpacked = [(delivery, _unpacked(delivery.files, opened)) for delivery in deliveries]
        unusable = [file for _, files in unpacked for file in files if file.problem]
        code = [(each, files, file) for each, files in unpacked for file in self._code_among(files)]
        for file in unusable[:_MAX_LISTED]:
            is_lost = not code and (is_code(file.name) or file.is_zip) and "link" not in file.problem
            yield Skipped(file.where, file.problem, is_work=is_lost, student=student)
        if unusable[_MAX_LISTED:]:
            more = f"{len(unusable) - _MAX_LISTED:,} more of its files cannot be opened"
            yield Skipped(deliveries[0].where, more, student=student)
        if not code:
            if not unusable:
                yield Skipped(deliveries[0].where, NO_CODE, is_work=True, student=student)
            return
        if len(code) > MAX_CODE_FILES or sum(min(file.size, MAX_FILE_BYTES) for *_, file in code) > MAX_CODE_BYTES:
            raise Refused(f"it holds more than {MAX_CODE_FILES:,} code files, or {MAX_CODE_BYTES // 10**6} MB of them")
        if len(code) > 1:
            code = [each for each in code if self._may_answer(each[2])] or code[:_MAX_CANDIDATES]
        if len(code) == 1:
            yield from _chosen(code[0][0], _submission(*code[0], self._released))
            return
        if len(code) > _MAX_CANDIDATES:
            raise Refused(f"more than {_MAX_CANDIDATES} of its files may hold answers")
        candidates = [self._candidate(*each) for each in code]
        best = self._best(candidates)
        if len(best) > 1:
            reason = f"{len(best)} files with answers claim the student {student!r}; keep only one"
            yield from (Skipped(each.file.where, reason, is_work=True, student=student) for each in best)
            return
        yield from _chosen(best[0].delivery, best[0].submission)
        for other in candidates:
            is_module = other.file.name.endswith(".py") and stem(other.file.name) in best[0].imports
            is_covered = other.answers.items() <= best[0].answers.items() and other.submission.source
            if other is not best[0] and not (is_covered or is_module):
                yield Skipped(other.file.where, f"{best[0].file.name} was graded in its place", student=student)

    def _code_among(self, files: list[File]) -> list[File]:
        usable = [file for file in files if not file.problem]
        if code := [file for file in usable if is_code(file.name)]:
            return code
        # Colab saves a notebook under whatever name it is given.
        plain = [file for file in usable if file.name.lower()[len(stem(file.name)) :] in _PLAIN_SUFFIXES]
        small = [file for file in plain[:_MAX_CANDIDATES] if file.size < MAX_CODE_BYTES // _MAX_CANDIDATES]
        return [file for file in small if self._mention.search(file.read(MAX_FILE_BYTES)) and file.name != "receipt"]

    def _may_answer(self, file: File) -> bool:
        """Quick, since a whole repository may have been handed in."""
        if is_named_after(self._assignment.name, file) or file.size > 4 * MAX_CODE_CHARACTERS:
            return True
        return bool(self._mention.search(file.read(MAX_FILE_BYTES)))

    def _candidate(self, delivery: Delivery, files: list[File], file: File) -> _Candidate:
        submission = _submission(delivery, files, file, self._released)
        if submission.source:
            with suppress(Unreadable, RecursionError):
                work = Work.of(submission.source, self._assignment, self._handout)
                answers = {name: Canonical.of(work.programs[name].focused).digest for name in work.answered()}
                imports = {stem(path).rpartition("/")[2] for each in work.programs.values() for path, _ in each.modules}
                return _Candidate(delivery, file, submission, answers, imports, work.is_begun())
        return _Candidate(delivery, file, submission, {}, set(), True)

    def _best(self, candidates: list[_Candidate]) -> list[_Candidate]:
        def rank(each: _Candidate) -> tuple[bool, bool, bool, int]:
            return (
                each.is_begun,
                is_named_after(self._assignment.name, each.file),
                each.submission.source is not None,
                each.file.attempt,
            )

        ranked = sorted(candidates, key=rank, reverse=True)
        answering = [each for each in ranked if each.answers]
        best: list[_Candidate] = []
        for one in answering:
            if not any(_supersedes(other, one) for other in answering) and all(one.answers != b.answers for b in best):
                best.append(one)
        return best or answering or ranked[:1]


def in_order(attempts: list[Delivery]) -> list[list[Delivery]]:
    """The earliest first. Attempts with no order between them are rivals, and stay together."""
    depths: dict[tuple[str, float], int] = {}
    for _, places in groupby(
        sorted({each.hand_in.order for each in attempts}, reverse=True), key=lambda order: order[0]
    ):
        depths |= {order: depth for depth, order in enumerate(places)}
    rounds: dict[int, list[Delivery]] = {}
    for attempt in attempts:
        rounds.setdefault(depths[attempt.hand_in.order], []).append(attempt)
    return [rounds[depth] for depth in sorted(rounds, reverse=True)]


def _supersedes(one: _Candidate, other: _Candidate) -> bool:
    if one.delivery is not other.delivery or one is other:
        return False
    if stem(other.file.name) in one.imports and other.file.name.endswith(".py"):
        return one.answers.keys() >= other.answers.keys()
    if one.file.attempt != other.file.attempt and stem(one.file.name) == stem(other.file.name):
        return one.file.attempt > other.file.attempt and one.answers.keys() >= other.answers.keys()
    return one.answers.keys() > other.answers.keys()


def _unpacked(files: list[File], opened: ExitStack) -> list[File]:
    """Puts the contents of each zip in its place. The limits hold for all of one student's zips together."""
    plain: list[File] = []
    pending = [(file, 0) for file in reversed(files)]
    zips = size = 0
    while pending:
        file, depth = pending.pop()
        if not file.is_zip or file.problem:
            plain.append(file)
            continue
        try:
            if depth >= MAX_NESTING or (zips := zips + 1) > MAX_ZIPS:
                raise Refused(f"the student has zips more than {MAX_NESTING} deep, or more than {MAX_ZIPS} of them")
            if size + file.size > MAX_INNER_ZIP_BYTES:
                raise Refused(f"the student's zips are larger than {MAX_INNER_ZIP_BYTES // 10**6:,} MB")
            size += file.size
            inside = files_in_zip(file, opened)
            pending += [(each.moved(*file.parts, *each.parts), depth + 1) for each in reversed(inside)]
        except Refused as refusal:
            plain.append(replace(file, problem=str(refusal)))
        if len(plain) + len(pending) > MAX_ENTRIES:
            raise Refused(f"it holds more than {MAX_ENTRIES:,} files")
    return plain


def _chosen(delivery: Delivery, submission: Submission) -> Iterator[tuple[Delivery, Submission] | Skipped]:
    yield delivery, submission
    for path, reason in submission.source.left_out.items() if submission.source else ():
        yield Skipped(delivery.where, f"{path} is left out: {reason}", student=delivery.student)


def _submission(delivery: Delivery, files: list[File], file: File, released: Released) -> Submission:
    empty = Submission(delivery.student, file.name, None, hand_in=delivery.hand_in)
    try:
        refuse_if_too_large(file.name, file.size)
        content = file.read(MAX_FILE_BYTES)
        if kept := read_kept(content, empty):
            return kept
        source = parse_source(file.name, content)
        source = replace(source, modules=_modules(source, files, file))
        return replace(empty, source=with_files(source, offered_with(file, files), released))
    except Unreadable as error:
        return replace(empty, problem=str(error))


def _modules(source: Source, files: list[File], main: File) -> dict[str, str]:
    """The other scripts that the code may import, directly or through each other. Those beside it come first."""
    folder, by_name = main.parts[:-1], {}
    scripts = [file for file in files if file.name.endswith(".py") and not file.problem and file is not main]
    for file in sorted(scripts, key=lambda file: (file.parts[: len(folder)] == folder, -len(file.parts), file.attempt)):
        path = [*file.parts[:-1], stem(file.name)]
        by_name[path[-1]] = file
        by_name[".".join(path[len(folder) :] if file.parts[: len(folder)] == folder else path)] = file
    modules: dict[str, str] = {}
    texts, size = [cell.text for cell in source.cells], 0
    words = {"__init__"}
    while texts and by_name:
        statements = (found[0] for text in texts for found in _IMPORTING.finditer(text))
        words |= {word for statement in statements for word in re.findall(r"\w+", statement)}
        texts = []
        for name in [name for name in by_name if name != "__init__" and words.issuperset(name.split("."))]:
            file = by_name.pop(name)
            if (size := size + file.size) > MAX_CODE_CHARACTERS:
                raise Unreadable(
                    f"The files that {main.name} imports hold more than {MAX_CODE_CHARACTERS:,} characters."
                )
            with suppress(Unreadable):
                modules[name] = "\n".join(
                    cell.text for cell in parse_source(file.name, file.read(MAX_FILE_BYTES)).cells
                )
                texts.append(modules[name])
    return dict(sorted(modules.items()))
