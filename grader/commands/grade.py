import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from grader.batch.grading import grade_class
from grader.batch.pool import Pool, usable_cores
from grader.batch.references import kept_references
from grader.checking.recorded import read_recording
from grader.checking.work import holds_work
from grader.course import Course
from grader.errors import UsageError
from grader.reading.discovery import find_submissions
from grader.recording.folder import OutputFolder
from grader.recording.result import Result
from grader.reporting.html import render_report
from grader.reporting.terminal import Summary, console, progress_bar
from grader.reporting.text import printable
from grader.running.confinement import plan_sandbox


def run(options: Namespace) -> int:
    assignment = Course.open(options.course).assignment(options.assignment)
    recording = read_recording(assignment)
    submissions, skipped = find_submissions(
        options.paths, assignment.name, lambda path: holds_work(path, assignment, recording)
    )
    errors = console(stderr=True)
    not_graded = [printable(f"Not graded: {each.path}: {each.reason}") for each in skipped]
    if not submissions:
        raise UsageError("\n".join(["Found no submission to grade.", *not_graded]))
    private = [assignment.course.root, options.out, *options.paths, Path.home()]
    private += [assignment.course.root / path for path in assignment.course.settings.data.values()]
    sandbox = None if options.no_sandbox else plan_sandbox(private)
    folder, summary, records = OutputFolder(options.out), Summary(), {}
    workers = min(options.jobs or usable_cores(), len(submissions) * len(assignment.exercises))
    with Pool([assignment], workers, sandbox) as pool, progress_bar() as progress:
        task = progress.add_task("Running the reference", total=len(submissions))
        references = kept_references(pool, assignment, folder, use_cache=not options.no_cache)
        progress.update(task, description="Grading")
        for result in grade_class(pool, assignment, recording, references, submissions, folder.secret):
            folder.save(result, render_report(result))
            summary.add(result)
            if options.json:
                records[result.student] = _as_json(result, folder)
            progress.advance(task)
    if options.json:
        sys.stdout.buffer.write(msgspec.json.encode([records[each.student] for each in submissions]) + b"\n")
    else:
        summary.show(console())
        where = (
            folder.report_path(result)
            if len(submissions) == 1
            else folder.reports / "<student>" / assignment.name / "report.html"
        )
        console().print(printable(f"\nReports: {where.resolve()}"))
    for line in not_graded:
        errors.print(line, style="yellow")
    for fault, count in summary.faults.items():
        errors.print(printable(f"GRADER FAULT ({count} left without a grade): {fault}"), style="bold red")
    return 1 if summary.faults else 2 if any(each.is_work for each in skipped) else 0


def _as_json(result: Result, folder: OutputFolder) -> msgspec.Raw:
    """The record, with the report's path in place of the bulky parts that only the report needs."""
    record = msgspec.to_builtins(result)
    for exercise in record["exercises"]:
        del exercise["picture"], exercise["code"]
    return msgspec.Raw(msgspec.json.encode(record | {"report": printable(str(folder.report_path(result).resolve()))}))
