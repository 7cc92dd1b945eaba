"""A learner's statements loaded in one child, and what has been noticed about them there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from grader.checking.failures import Raised, Undefined, is_stop
from grader.checking.inspection import could_nest_graphs, could_patch_libraries
from grader.course import Exercise, Limits
from grader.reading.program import Program
from grader.running.child.guard import Alarm
from grader.running.child.snapshots import libraries_for
from grader.running.descriptions import Fit
from grader.running.launchers import Launcher
from grader.running.messages import Call, Callback, Error, Form, Lent, Load, Reply, Resume, Step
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
    uses: frozenset[str]  # the other names that the checks ask for
    data: Path
    form: Form = "arrays"
    stock_keras: bool = False


@dataclass
class Trace:
    """What some of the top-level statements left behind."""

    first_output: int = 0  # in bytes
    first_figure: int = 0
    fits: list[Fit] = field(default_factory=list)


class Process:
    """The child is started by the first request. Of several `programs`, each is the start of the longest."""

    def __init__(self, setup: Setup, programs: list[Program]) -> None:
        self._setup, self._program = setup, max(programs, key=lambda each: len(each.statements))
        self._packages = {*self._program.packages, *setup.packages, *(["tensorflow"] * (setup.form != "arrays"))}
        self._stops = sorted({stop for each in programs for stop in (_own_start(each), len(each.statements))})
        self.supervisor: Supervisor | None = None
        self._loaded_try: int | None = None
        self._loads = 0
        # By the number of statements before it, what each stretch between two stops has left.
        self._traces: dict[int, Trace] = {}
        self._failures: dict[str, Exception | None] = {}
        self._raised: list[tuple[int, Error]] = []
        self._measured_inside: set[str] = set()
        self._stalled_at: int | None = None
        self.took_shortcuts = False
        self.ready_made = ""

    @property
    def has_ended(self) -> bool:
        return bool(self.supervisor and self.supervisor.has_ended)

    def alarm(self, program: Program) -> Alarm | None:
        """Data is compared outside the child, so for a plain function or variable most alarms do not matter."""
        matters = {"engine": True, "looked": bool(self._setup.by_hand or program.loans), "library": False}
        alarms = self.supervisor.alarms if self.supervisor else []
        return next((each for each in alarms if program.name in self._measured_inside or matters[each]), None)

    def stalled_at(self, program: Program) -> int | None:
        """The top-level line that the first load did not get past."""
        return self._stalled_at if self._stalled_at in program.lines else None

    def passed_over(self, program: Program) -> Error | None:
        """The first error of a statement that the answer needs."""
        return next((error for line, error in self._raised if line in program.focused.lines), None)

    def trace_of(self, program: Program) -> Trace:
        """Of the answer's own statements."""
        start, end = _own_start(program), len(program.statements)
        first = self._traces.get(start, Trace()) if program.order else Trace()
        fits = [fit for stop, each in self._traces.items() if start <= stop < end for fit in each.fits]
        return Trace(first.first_output, first.first_figure, fits)

    def load(self, program: Program, try_number: int) -> None:
        """Each try starts from fresh statements, with another seed. A load that has failed is not repeated."""
        is_past = program.name not in self._failures and max(self._traces, default=0) > len(program.statements)
        if self._loaded_try != try_number or is_past:
            self._loaded_try, self._traces, self._failures, self._raised = try_number, {}, {}, []
            self._loads += 1
        if program.name not in self._failures:
            self._failures[program.name] = None
            try:
                self._run_to_end_of(program)
            except (Ended, Raised, Undefined) as failure:
                self._failures[program.name] = failure
                if self._loads == 1 and is_stop(failure) and self.supervisor:
                    self._stalled_at = self._stalled_at or self.supervisor.line_being_loaded()
        if failed := self._failures[program.name]:
            raise failed

    def request(
        self, program: Program, request: Load | Resume | Call, call_back: Callable[[Callback], Reply] | None = None
    ) -> Reply:
        assert self.supervisor
        reply = self.supervisor.request(request, call_back)
        self.took_shortcuts |= reply.took_shortcuts
        self.ready_made = self.ready_made or (reply.ready_made if self._setup.by_hand else "")
        if isinstance(request, Call) and (request.scope in ("helper", "probe") or reply.figures):
            self._measured_inside.add(program.name)
        for error in filter(None, (reply.error, *(each for _, each in reply.passed_over))):
            error.message = self.supervisor.without_scratch(error.message)
        return reply

    def close(self) -> None:
        if self.supervisor:
            self.supervisor.close()

    def _run_to_end_of(self, program: Program) -> None:
        setup, end = self._setup, len(program.statements)
        supervisor = self.supervisor = self.supervisor or Supervisor(
            setup.launcher, self._packages, setup.limits, setup.data
        )
        done = max(self._traces, default=-1)
        for stop in [each for each in self._stops if done < each <= end] or [end]:
            supervisor.restart_clock(setup.tentative_seconds if program.is_tentative else None)
            name, steps = program.name * (stop == end), self._steps(max(done, 0), stop)
            is_own = program.kind == "variable" and done >= _own_start(program)
            reply = self.request(program, Resume(name, steps, is_own) if self._traces else self._start(name, steps))
            self._raised = reply.passed_over
            failure = Raised(reply.error, f"Running the code that `{program.name}` needs") if reply.error else None
            if failure and (is_stop(failure) or stop < end):
                raise failure
            self._traces.get(done, Trace()).fits += reply.fits
            self._traces.setdefault(done := stop, Trace(supervisor.output_size, reply.figures_drawn))
        if program.is_tentative:
            supervisor.restart_clock()
        if program.kind != "code" and reply.value is not True:
            raise failure or Undefined

    def _steps(self, first: int, end: int) -> list[Step]:
        program = self._program
        cell_starts = program.order.cell_starts if program.order else frozenset()
        is_spared = program.definition and program.kind in ("function", "class") and not program.order
        defined_at = program.statements.index(program.definition) if program.definition and is_spared else end
        return [
            Step(
                each.line,
                each.text if each.node else "pass",
                spares_answer=place > defined_at and program.name in each.names.binds,
                starts_cell=each in cell_starts,
                lends=tuple(name for loan in program.loans if place in loan.places for name in loan.names),
            )
            for place, each in enumerate(program.statements[first:end], first)
        ]

    def _start(self, name: str, steps: list[Step]) -> Load:
        setup, program, try_number = self._setup, self._program, self._loaded_try
        # A variable must come out the same, whichever exercise it is computed for.
        owner = "" if program.order or program.kind == "variable" else program.name
        seed = derive_seed(setup.secret, "child", owner, try_number) % (2**31 - 1) + 1
        could_patch = could_patch_libraries(program)
        return Load(
            name,
            program.text,
            steps,
            program.modules,
            setup.helper_source,
            seed,
            offset=seed if try_number else 0,
            stock=setup.stock_keras,
            spare_threads=setup.stock_keras or could_patch or could_nest_graphs(program) or bool(program.loans),
            by_hand=setup.by_hand,
            watched_libraries=libraries_for(self._packages) if could_patch else (),
            files=program.files,
            lent=tuple(Lent(loan.names, loan.statements, loan.withheld) for loan in program.loans),
        )


def _own_start(program: Program) -> int:
    """How many statements run before the answer's own. All of a function's only lead up to its call."""
    if program.kind not in ("variable", "code"):
        return len(program.statements)
    own = program.order.own if program.order else program.statements
    return next((place for place, each in enumerate(program.statements) if each in own), len(program.statements))
