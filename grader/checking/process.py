"""One answer loaded in one child, and what has been noticed about it there."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from grader.checking.failures import Raised, Undefined, is_stop
from grader.checking.inspection import could_nest_graphs, could_patch_libraries
from grader.course import Exercise, Limits
from grader.reading.program import Program
from grader.running.child.guard import Alarm
from grader.running.child.snapshots import libraries_for
from grader.running.launchers import Launcher
from grader.running.messages import Call, Error, Form, Load, Reply, Step
from grader.running.supervisor import Ended, Supervisor


def derive_seed(*parts: object) -> int:
    """One-way, so that a seed handed to the child reveals nothing of the secret."""
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:16])


@dataclass(frozen=True)
class Setup:
    """How an answer is run."""

    exercise: Exercise
    limits: Limits
    least_seconds: float  # what the limit may not fall below, on this machine
    tentative_seconds: float  # for the top-level statements of a tentative reading
    launcher: Launcher
    secret: str
    helper_source: str
    packages: frozenset[str]
    by_hand: tuple[str, ...]
    data: Path
    form: Form = "arrays"
    stock_keras: bool = False


class Process:
    """The child is started by the first request."""

    def __init__(self, setup: Setup, program: Program) -> None:
        self._setup, self._program = setup, program
        self._packages = {*program.packages, *setup.packages, *(["tensorflow"] * (setup.form != "arrays"))}
        self.supervisor: Supervisor | None = None
        self._loaded_try: int | None = None
        self._load_failure: Exception | None = None
        self._was_measured_inside = False
        self.passed_over: Error | None = None
        self.stalled_at: int | None = None  # the top-level line that the first load did not get past
        self.took_shortcuts = False
        self.ready_made = ""

    @property
    def has_ended(self) -> bool:
        return bool(self.supervisor and self.supervisor.has_ended)

    @property
    def alarm(self) -> Alarm | None:
        """A function's result is compared outside the child, so for a plain function most alarms do not matter."""
        matters = {"engine": True, "looked": bool(self._setup.by_hand), "library": False}
        alarms = self.supervisor.alarms if self.supervisor else []
        return next((each for each in alarms if self._was_measured_inside or matters[each]), None)

    def load(self, try_number: int) -> None:
        """Each try starts from fresh statements, with another seed. A load that has failed is not repeated."""
        if self._loaded_try != try_number:
            self._loaded_try, self._load_failure = try_number, None
            try:
                self._load(try_number)
            except (Ended, Raised, Undefined) as failure:
                self._load_failure = failure
        if self._load_failure:
            raise self._load_failure

    def _load(self, try_number: int) -> None:
        setup, is_first = self._setup, self.supervisor is None
        if self.supervisor is None:
            self.supervisor = Supervisor(setup.launcher, self._packages, setup.limits, setup.data)
        self.supervisor.restart_clock(setup.tentative_seconds if self._program.is_tentative else None)
        try:
            if (reply := self.request(self._load_request(try_number))).error:
                raise Raised(reply.error, "Running the code that your function needs")
        except (Ended, Raised) as problem:
            if is_first and is_stop(problem):
                line = self.supervisor.line_being_loaded()
                self.stalled_at = line if line in self._program.lines else None
            raise
        if self._program.is_tentative:
            self.supervisor.restart_clock()
        self.passed_over = reply.passed_over
        if reply.value is not True:
            raise Undefined

    def request(self, request: Load | Call) -> Reply:
        assert self.supervisor
        reply = self.supervisor.request(request)
        self.took_shortcuts |= reply.took_shortcuts
        self.ready_made = self.ready_made or (reply.ready_made if self._setup.by_hand else "")
        self._was_measured_inside |= isinstance(request, Call) and (request.scope != "answer" or bool(reply.figures))
        if reply.error:
            reply.error.message = self.supervisor.without_scratch(reply.error.message)
        return reply

    def close(self) -> None:
        if self.supervisor:
            self.supervisor.close()

    def _load_request(self, try_number: int) -> Load:
        setup, program = self._setup, self._program
        seed = derive_seed(setup.secret, "child", program.name, try_number) % (2**31 - 1) + 1
        steps, is_defined = [], False
        for each in program.statements:
            if each.node:
                steps.append(Step(each.line, each.text, is_defined and program.name in each.names.binds))
            is_defined |= each is program.definition
        could_patch = could_patch_libraries(program)
        return Load(
            program.name,
            program.text,
            steps,
            program.modules,
            setup.helper_source,
            seed,
            offset=seed if try_number else 0,
            stock=setup.stock_keras,
            spare_threads=setup.stock_keras or could_patch or could_nest_graphs(program),
            by_hand=setup.by_hand,
            watched_libraries=libraries_for(self._packages) if could_patch else (),
            files=program.files,
        )
