"""Takes the answers out of a worksheet's cells, and works out which cells belong to which exercise."""

import ast
import re
from dataclasses import dataclass, field

from grader.author.blanks import BadStub, body_of, filler, lost_names, planted_bugs
from grader.author.regions import PRIVATE_TAG, Cell, Cells
from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.in_order import trained_by
from grader.reading.names import DEFINITIONS, FUNCTIONS
from grader.reading.program import Kind
from grader.reading.solution import Solution
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements
from grader.reading.stubs import CODE_BLANK, TEXT_BLANK
from grader.reading.uses import names_used

_ASSIGNMENTS = ast.Assign, ast.AnnAssign
_MARKERS = "`### BEGIN SOLUTION` and `### END SOLUTION`"


@dataclass
class Region:
    """A part of the solution's code that learners do not get as it is."""

    lines: range
    owners: set[str]  # the exercises whose names it defines or changes
    replacement: list[str] = field(default_factory=list)


class Blanking:
    """Lines of code are numbered straight through the code cells."""

    def __init__(self, assignment: Assignment, cells: Cells) -> None:
        self._assignment, self.cells = assignment, cells
        code = [(each.number, "\n".join(each.lines)) for each in cells.all if each.kind == "code"]
        self._source = Source.from_cells(assignment.solution.name, [*code])
        self._first_lines = {each.number: each.first_line for each in self._source.cells}
        self._lines = {n: text for each in self._source.cells for n, text in enumerate(each.lines, each.first_line)}
        self._statements = split_statements(self._source)
        self.solution = Solution.of(self._source, assignment, is_worksheet=True)
        self.kinds: dict[str, Kind] = {name: each.kind for name, each in self.solution.programs.items()}
        try:
            self._regions = self._find_regions()
            self.cell_ranges = self._place_exercises()  # the numbers of each exercise's cells
            self._fill_regions()
            # By cell: each line of the stub, with that of the solution which it stands for.
            self._stub = {each.number: self._stub_lines(each) for each in cells.all}
            self.statements = self._checked_statements()
        except BadStub as fault:
            number, line = self._source.locate(fault.line)
            raise cells.fault(cells.all[(number or 1) - 1], line - 1, str(fault)) from None

    def text_of(self, cell: Cell) -> str:
        return "\n".join(text for _, text in self._stub[cell.number]).strip("\n")

    def stub_of(self, name: str) -> str:
        """What `grader reset` puts back."""
        if self.kinds[name] in ("markdown", "text"):
            return self.text_of(self.cells.all[self.cell_ranges[name][0] - 1])
        binding = [each for each in self.statements if name in each.names.binds]
        if self.kinds[name] in ("function", "class"):
            return binding[-1].text
        lines = {line for each in self._regions_of(name) for line in each.lines}
        with_blanks = [
            each for each in self.statements if CODE_BLANK in each.text and self._origin(each.line) < max(lines)
        ]
        own = [
            each for each in with_blanks if self._source.locate(self._origin(each.line))[0] in self.cell_ranges[name]
        ]
        placeholders = [each for each in binding if self._origin(each.line) in lines]
        texts = [each.text for each in sorted({*own, *placeholders}, key=lambda each: each.line)]
        return "\n".join(texts) or CODE_BLANK

    def companions_of(self, name: str) -> tuple[str, ...]:
        """The other variables that are set along with this one, such as a split's parts or a loop's weights."""
        if self.kinds[name] != "variable" or not (definition := self.solution.programs[name].definition):
            return ()
        hidden = (each for region in self._regions_of(name) for each in self._touching(region.lines))
        shaped = {
            each
            for statement in hidden
            for each in statement.names.binds | statement.names.changes | trained_by(statement)
        }
        # What only the solution has a name for is nothing to the learner's later code.
        known = {each for statement in self.statements if not statement.names.imports for each in statement.names.binds}
        start = self.cell_ranges[name].start
        not_earlier = {other for other, cells in self.cell_ranges.items() if cells.start >= start}
        return tuple(sorted((shaped & known | definition.names.replaces) - not_earlier))

    def _find_regions(self) -> list[Region]:
        if broken := next((each for each in self._statements if each.error), None):
            raise BadStub(broken.error_line, f"Python cannot read this line: {broken.error}.")
        spans = [self._in_code(cell, each) for cell in self.cells.all if cell.kind == "code" for each in cell.regions]
        regions = [Region(each, self._owners(each)) for each in spans]
        taken = {line for each in spans for line in each}
        bugs = planted_bugs({n: text for n, text in self._lines.items() if n not in taken}, self._statements)
        self._bugs = [Region(line := range(n, n + 1), self._owners(line), texts) for n, texts in bugs.items()]
        for name, program in self.solution.programs.items():
            is_marked = any(_overlap(program.definition, each.lines) for each in (*regions, *self._bugs))
            if isinstance(program.node, FUNCTIONS) and not is_marked:
                regions.append(Region(body_of(program.node, self._lines), {name}))
        return regions

    def _in_code(self, cell: Cell, offsets: range) -> range:
        return range(self._first_lines[cell.number] + offsets.start, self._first_lines[cell.number] + offsets.stop)

    def _touching(self, lines: range) -> list[Statement]:
        return [each for each in self._statements if _overlap(each, lines)]

    def _owners(self, lines: range) -> set[str]:
        named = {name for each in self._touching(lines) for name in each.names.binds | each.names.changes}
        return named & self._assignment.exercises.keys()

    def _regions_of(self, name: str) -> list[Region]:
        regions = (each for each in (*self._regions, *self._bugs) if name in each.owners or not each.owners)
        return [each for each in regions if self._source.locate(each.lines.start)[0] in self.cell_ranges[name]]

    def _place_exercises(self) -> dict[str, range]:
        self.cell_ranges = ranges = {}
        for name, (first, end) in self.solution.extents.items():
            ranges[name] = range(self._source.locate(first)[0] or 0, (self._source.locate(end - 1)[0] or 0) + 1)
            definition = self.solution.programs[name].definition
            own = [each for each in self._regions_of(name) if name in each.owners or self.kinds[name] == "variable"]
            if definition and PRIVATE_TAG in self.cells.all[ranges[name].start - 1].labels:
                raise BadStub(definition.line, f"`{name}` is an exercise, so its cell cannot be private.")
            if definition and definition.names.has_definition:
                own = [each for each in own if _overlap(definition, each.lines)]
            if definition and not own:
                advice = f"Put {_MARKERS} around what the learner is to write, or use another name here."
                raise BadStub(
                    definition.line, f"`{name}` gets its last value here, in code that is handed out. {advice}"
                )
        for name, cell in self._unnamed_cells(ranges).items():
            ranges[name] = range(cell.number, cell.number + 1)
            self.kinds[name] = "code" if cell.kind == "code" else "markdown"
        return ranges

    def _unnamed_cells(self, taken: dict[str, range]) -> dict[str, Cell]:
        """An exercise that has no Python name gets the cell that is tagged with its name, or else the next one left."""
        names = [name for name in self._assignment.exercises if name not in taken]
        file = self._assignment.solution.name
        if checked := [name for name in names if not self._assignment.exercises[name].written_points]:
            raise GraderFault(f"{file} does not define {checked[0]}. If a person marks it, give it `written_points`.")
        free = [
            each for each in self.cells.all if each.regions and all(each.number not in part for part in taken.values())
        ]
        found = {name: cell for name in names for cell in free if name in cell.labels}
        names, free = (
            [each for each in names if each not in found],
            [each for each in free if each not in found.values()],
        )
        texts = [each for each in free if each.kind != "code"]
        if names and len(names) not in (len(texts), len(free)):
            raise GraderFault(
                f"{file} has {len(free)} cells with solution markers that could answer {', '.join(names)}. Give each "
                "of those exercises one such cell, and tag it with the exercise's name."
            )
        return found | dict(zip(names, texts if len(texts) == len(names) else free, strict=False))

    def _fill_regions(self) -> None:
        hidden = {line for each in self._regions for line in each.lines}
        prose = "\n".join(
            line.partition("#")[2] if cell.kind == "code" else line
            for cell in self.cells.all
            for line in map(cell.lines.__getitem__, cell.given)
        )
        given = [each for each in self._statements if not hidden.issuperset(each.span)]
        wanted = {name for each in given for name in each.names.reads | each.names.reads_when_called}
        wanted = wanted.union(*names_used(self._assignment, "learner").values())
        bound: set[str] = set()
        for region in sorted(self._regions, key=lambda each: each.lines.start):
            above = [each for each in given if each.line < region.lines.start]
            bound.update(*(each.names.binds for each in above))
            # A demonstration further up may have used an exercise's name too.
            for name in region.owners:
                if _overlap(self.solution.programs[name].definition, region.lines):
                    is_set = (name in each.names.binds for each in above if each.line >= self.solution.extents[name][0])
                    bound -= set() if any(is_set) else {name}
            touched = self._touching(region.lines)
            if any(each.line < region.lines.start for each in touched):
                code = (self._lines[n] for n in region.lines if self._lines[n].lstrip()[:1] not in ("#", ""))
                first = next(code, self._lines.get(region.lines.start, "    "))
                indent = first[: len(first) - len(first.lstrip())]
                region.replacement = [indent + each for each in (CODE_BLANK, *filler(region.lines, touched))]
                continue
            # The learner is told which names to give values to, where the worksheet goes on to use them.
            assigned = {name for each in touched if isinstance(each.node, _ASSIGNMENTS) for name in each.names.binds}
            defined = {name for each in touched if isinstance(each.node, DEFINITIONS) for name in each.names.binds}
            mentioned = (assigned | defined).intersection(re.findall(r"\w+", prose))
            told = wanted & (mentioned | assigned if region.owners else mentioned)
            names = [
                name for each in touched for name in _in_text_order(each) if name in (told | region.owners) - bound
            ]
            bound.update(names)
            blanks = ('"""\n\n"""' if self.kinds.get(name) == "text" else "..." for name in dict.fromkeys(names))
            lines = [f"{name} = {blank}" for name, blank in zip(dict.fromkeys(names), blanks, strict=True)]
            is_text = bool(region.owners) and all(self.kinds[name] == "text" for name in region.owners)
            region.replacement = "\n".join([CODE_BLANK] * (not is_text) + lines).split("\n")

    def _stub_lines(self, cell: Cell) -> list[tuple[int, str]]:
        label = next(
            (
                name
                for name, part in self.cell_ranges.items()
                if name not in self.solution.extents and cell.number in part
            ),
            "",
        )
        if cell.kind != "code":
            blank = [f"**Your answer to `{label}`:**", ""] * bool(label)
            texts = {each.start: ["", *blank * (each is cell.regions[0]), TEXT_BLANK, ""] for each in cell.regions}
            texts |= {offset: [cell.lines[offset]] for offset in cell.given}
            text = re.sub(r"\n{3,}", "\n\n", "\n".join(line for offset in sorted(texts) for line in texts[offset]))
            return [(0, line) for line in text.split("\n")]
        first = self._first_lines[cell.number]
        texts = {first + offset: [cell.lines[offset]] for offset in cell.given}
        for region in (*self._regions, *self._bugs):
            if first <= region.lines.start < first + len(cell.lines) + (not region.lines) and cell.given + cell.regions:
                texts = {line: each for line, each in texts.items() if line not in region.lines}
                texts[region.lines.start] = region.replacement + texts.get(region.lines.start, [])
        heading = [(first, f"# Your answer to {label}")] * bool(label)
        return heading + [(line, text) for line in sorted(texts) for text in texts[line]]

    def _origin(self, stub_line: int) -> int:
        return self._origins[stub_line - 1]

    def _checked_statements(self) -> list[Statement]:
        code = [self._stub[number] or [(first, "")] for number, first in self._first_lines.items() if number]
        self._origins = [line for cell in code for line, _ in cell]
        texts = ["\n".join(text for _, text in cell) for cell in code]
        statements = split_statements(Source.from_cells("stub", [*enumerate(texts, start=1)]))
        if broken := next((each for each in statements if each.error), None):
            message = f"without the solution, this is not valid Python ({broken.error}). Move the markers."
            raise BadStub(self._origin(broken.error_line), message)
        for name, user in lost_names(statements, self._statements):
            advice = "Define it outside the markers, or name it in the task, so that the learner knows to define it."
            raise BadStub(self._origin(user.line), f"this uses `{name}`, which learners do not get. {advice}")
        for each in statements:
            if taken := each.names.binds & {"check", "hint"} - each.names.imports.keys():
                raise BadStub(
                    self._origin(each.line), f"the notebook needs the name `{min(taken)}` itself. Use another."
                )
        shown = {text.strip(): line for cell in self._stub.values() for line, text in cell}
        for name in self.solution.extents:
            own = (n for each in self._regions if name in each.owners for n in each.lines)
            answer = [text for n in own if (text := self._lines[n].strip())[:1] not in ("#", "")]
            if answer and all(each in shown for each in answer):
                line = shown[answer[0]] or self.solution.extents[name][0]
                raise BadStub(line, f"all of the answer to {name} also stands outside its markers. Take that copy out.")
        return statements


def _overlap(statement: Statement | None, lines: range) -> bool:
    return bool(statement and statement.line < lines.stop and lines.start < statement.span.stop)


def _in_text_order(statement: Statement) -> list[str]:
    words = re.findall(r"\w+", statement.text)
    return sorted(statement.names.binds & {*words}, key=words.index)
