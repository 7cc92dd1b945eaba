"""Running an author's own code: the reference, and the answers that test the checks."""

from pathlib import Path

from grader.batch.jobs import Done, Job, Runner
from grader.batch.pool import Pool, usable_cores
from grader.checking.examining import in_sittings
from grader.course import Assignment
from grader.errors import UsageError
from grader.reading.names import imported_packages
from grader.reading.solution import read_solution
from grader.reading.source import read_source
from grader.reading.statements import split_statements
from grader.running.confinement import plan_sandbox, plan_self_check


def packages_of(assignments: list[Assignment]) -> set[str]:
    """What the solutions and the helpers use, which a short run has little reason to go beyond."""
    nodes = [
        node for each in assignments for program in read_solution(each).programs.values() for node in program.nodes
    ]
    helpers = (read_source(each.helpers) for each in assignments if each.helpers.is_file())
    nodes += [statement.node for source in helpers for statement in split_statements(source) if statement.node]
    return {package for node in nodes for package in imported_packages(node)}


def authors_pool(assignments: list[Assignment], jobs: int | None, *, confined: bool = False) -> Pool:
    """If `confined`, as in grading where this machine can do that, and otherwise as in self-check."""
    private, sandbox = [assignments[0].course.root, Path.home()], None
    if confined:
        try:
            sandbox = plan_sandbox(private)
        except UsageError:
            sandbox = plan_self_check(private)
    return Pool(assignments, jobs or usable_cores(), sandbox, own_code=True, packages=packages_of(assignments))


def run_references(runner: Runner, assignment: Assignment, secret: str, *, hidden: bool = True) -> dict[str, Done]:
    sittings = in_sittings(read_solution(assignment).programs.values(), assignment)
    jobs = (
        Job.together([Job(assignment.name, each, secret, hidden=hidden) for each in sitting]) for sitting in sittings
    )
    return {each.verdict.name: each for _, done in runner.run(enumerate(jobs)) for each in done.each}
