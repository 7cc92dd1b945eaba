import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from grader.batch.grading import grade_class
from grader.batch.pool import Pool, usable_cores
from grader.batch.references import kept_references, packages_of
from grader.checking.recorded import read_recorded
from grader.course import Assignment, Course
from grader.errors import UsageError
from grader.reading.discovery import Submission, find_submissions
from grader.reading.stubs import read_stubs
from grader.reading.work import effort_in
from grader.recording.folder import OutputFolder
from grader.recording.result import Result
from grader.reporting.html import render_report
from grader.reporting.terminal import Summary, console, progress_bar
from grader.reporting.text import printable
from grader.running.child.libraries import EVERYTHING
from grader.running.confinement import Sandbox, plan_sandbox

_SMALL_CLASS = 5


def run(options: Namespace) -> int:
    course = Course.open(options.course)
    if not course.has_answers:
        raise UsageError(f"{course.root} has no solutions/. Name the full course with --course, or use `grader score`.")
    assignment = course.assignment(options.assignment)
    stubs = read_stubs(assignment)
    submissions, skipped = find_submissions(
        options.paths, assignment.name, lambda path: effort_in(path, assignment, stubs), assignment.solution.parent
    )
    not_graded = [printable(f"Not graded: {each.path}: {each.reason}") for each in skipped]
    if not submissions:
        raise UsageError("\n".join(["Found no submission to grade.", *not_graded]))
    private = [course.root, options.out, *options.paths, Path.home()]
    private += [course.root / path for path in course.settings.data.values()]
    sandbox = None if options.no_sandbox else plan_sandbox(private)
    choices = {"jobs": options.jobs, "as_json": options.json, "use_cache": not options.no_cache}
    faults = grade(assignment, submissions, OutputFolder(options.out), sandbox, **choices)
    for line in not_graded:
        console(stderr=True).print(line, style="yellow")
    return 1 if faults else 2 if any(each.is_work for each in skipped) else 0


def grade(
    assignment: Assignment,
    submissions: list[Submission],
    folder: OutputFolder,
    sandbox: Sandbox | None,
    *,
    jobs: int | None = None,
    as_json: bool = False,
    use_cache: bool = True,
    own_code: bool = False,
) -> int:
    """Grades, saves and prints. Gives the number of grader faults."""
    recorded, summary, records = read_recorded(assignment), Summary(), {}
    workers = min(jobs or usable_cores(), len(submissions) * len(assignment.exercises))
    packages = EVERYTHING if len(submissions) > _SMALL_CLASS else packages_of([assignment])
    with Pool([assignment], workers, sandbox, own_code=own_code, packages=packages) as pool, progress_bar() as progress:
        task = progress.add_task("Running the reference", total=len(submissions))
        references = kept_references(pool, assignment, folder, use_cache=use_cache)
        progress.update(task, description="Grading")
        for result in grade_class(pool, assignment, recorded, references, submissions, folder.secret):
            folder.save(result, render_report(result))
            summary.add(result)
            if as_json:
                records[result.student] = _as_json(result, folder)
            progress.advance(task)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode([records[each.student] for each in submissions]) + b"\n")
    else:
        summary.show(console())
        student = submissions[0].student if len(submissions) == 1 else "<student>"
        console().print(printable(f"\nReports: {folder.report_path(student, assignment.name)}"))
    for fault, count in summary.faults.items():
        console(stderr=True).print(printable(f"GRADER FAULT ({count} left without a grade): {fault}"), style="bold red")
    return len(summary.faults)


def _as_json(result: Result, folder: OutputFolder) -> msgspec.Raw:
    """The record, with the report's path in place of the bulky parts that only the report needs."""
    record = msgspec.to_builtins(result)
    for exercise in record["exercises"]:
        del exercise["picture"], exercise["illustration"], exercise["code"]
    report = printable(str(folder.report_path(result.student, result.assignment)))
    return msgspec.Raw(msgspec.json.encode(record | {"report": report}))
