"""`grader build`: writes the stubs, and records what the reference and the known mistakes do on the public checks."""

from hashlib import sha256
from pathlib import Path

import msgspec

from grader.author.answers import read_mistakes
from grader.author.stubs import generate_stubs
from grader.batch.jobs import Job
from grader.batch.pool import Pool
from grader.batch.references import run_references
from grader.checking.diagnosis.mistakes import KnownMistake, sealed
from grader.checking.recorded import RecordedExercise
from grader.course import Assignment
from grader.data_folder import data_digest
from grader.errors import GraderFault, UsageError
from grader.reading.in_order import is_choice
from grader.reading.solution import read_solution
from grader.reading.stubs import Handout, Recording, read_handout
from grader.results.files import write_whole


def build(pool: Pool, assignment: Assignment) -> None:
    stubs = generate_stubs(assignment)
    references = run_references(pool, assignment, secret="", hidden=False)
    if faults := [done.fault for done in references.values() if done.fault]:
        raise GraderFault("\n".join(dict.fromkeys(faults)))
    exercises = {
        name: RecordedExercise(
            stubs.exercises[name],
            tuple(sorted(program.packages)),
            references[name].outputs,
            is_in_worksheet=bool(stubs.sheet),
            is_form_only=is_choice(program) and not references[name].outputs,
        )
        for name, program in read_solution(assignment).programs.items()
    }
    explained = [answer for answer in read_mistakes(assignment) if answer.mistake and answer.mistake.why]
    jobs = [Job(assignment.name, each.program, "", exercises[each.program.name], hidden=False) for each in explained]
    for index, done in sorted(pool.run(enumerate(jobs)), key=lambda pair: pair[0]):
        answer = explained[index]
        assert answer.mistake
        is_variable = answer.program.kind == "variable"
        if done.fault or done.verdict.outcome == "passed":
            advice = " Explain a wrong option with `feedback=` in the hidden check." * is_variable
            raise GraderFault(f"{answer.label}: {done.fault or 'this mistake passes every public check.' + advice}")
        # With its explanation, a wrong value gives the right one away.
        known = KnownMistake(**vars(answer.mistake), symptoms=sealed(done.symptoms) if is_variable else done.symptoms)
        exercises[answer.program.name].mistakes.append(known)
    for path, text in zip(assignment.stubs, (stubs.script, stubs.notebook), strict=True):
        write_whole(path, text.encode())
    recording = Recording(
        exercises, _sources_digest(assignment), {path.name: _digest(path) for path in assignment.stubs}, stubs.sheet
    )
    write_whole(assignment.recording, msgspec.msgpack.encode(recording))


def refuse_to_overwrite_work(assignment: Assignment) -> None:
    """In a clone, the stubs are where someone who studies alone writes their answers."""
    try:
        generated = msgspec.msgpack.decode(assignment.recording.read_bytes(), type=Handout).stub_digests
    except (OSError, msgspec.DecodeError):
        generated = {}
    for path in assignment.stubs:
        if path.exists() and _digest(path) != generated.get(path.name):
            raise UsageError(f"{path} has been edited. Move it away, or pass --force to overwrite it.")


def stale_files(assignment: Assignment) -> list[Path]:
    """The generated files that `grader build` would now write differently."""
    stubs = generate_stubs(assignment)
    pairs = zip(assignment.stubs, (stubs.script, stubs.notebook), strict=True)
    stale = [path for path, text in pairs if not path.is_file() or path.read_text(encoding="utf-8") != text]
    return stale + [assignment.recording] * (
        is_recording_stale(assignment) or read_handout(assignment).sheet != stubs.sheet
    )


def is_recording_stale(assignment: Assignment) -> bool:
    return read_handout(assignment).sources_digest != _sources_digest(assignment)


def _sources_digest(assignment: Assignment) -> str:
    digest = sha256(data_digest(assignment.data))
    for path in (assignment.solution, assignment.mistakes, assignment.public_checks, assignment.helpers):
        if path.is_file():
            digest.update(path.name.encode() + sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
