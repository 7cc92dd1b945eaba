"""Where a worksheet's answers are: the regions of code that learners do not get, and each exercise's cells."""

from dataclasses import dataclass

from grader.author.blanks import BadStub, body_of, planted_bugs
from grader.author.regions import PRIVATE_TAG, Cells, SolutionCell
from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.names import FUNCTIONS
from grader.reading.program import Kind
from grader.reading.solution import Solution
from grader.reading.statements import Statement, split_statements


@dataclass(frozen=True)
class Region:
    lines: range
    owners: frozenset[str]  # the exercises whose names it defines or changes
    bug: tuple[str, ...] | None = None  # what `# stub:` puts in its place

    def overlaps(self, statement: Statement | None) -> bool:
        return bool(statement and statement.line < self.lines.stop and self.lines.start < statement.span.stop)


class Layout:
    def __init__(self, assignment: Assignment, cells: Cells) -> None:
        self.assignment, self.cells = assignment, cells
        self.lines = cells.code.numbered_lines()
        self.statements = split_statements(cells.code)
        if broken := next((each for each in self.statements if each.error), None):
            raise BadStub(broken.error_line, f"Python cannot read this line: {broken.error}.")
        self.solution = Solution.of(cells.code, assignment, is_worksheet=True)
        self.regions = self._find_regions()
        self.kinds: dict[str, Kind] = {name: each.kind for name, each in self.solution.programs.items()}
        # The numbers of each exercise's cells.
        self.cell_ranges = {
            name: range(self.cell_of(first), self.cell_of(end - 1) + 1)
            for name, (first, end) in self.solution.extents.items()
        }
        for name in self.cell_ranges:
            self._require_blank(name)
        for name, cell in self._unnamed_cells().items():
            self.cell_ranges[name] = range(cell.number, cell.number + 1)
            self.kinds[name] = "code" if cell.kind == "code" else "markdown"

    def cell_of(self, line: int) -> int:
        return self.cells.code.locate(line)[0] or 0

    def touching(self, region: Region) -> list[Statement]:
        return list(filter(region.overlaps, self.statements))

    def regions_of(self, name: str) -> list[Region]:
        regions = (each for each in self.regions if name in each.owners or not each.owners)
        return [each for each in regions if self.cell_of(each.lines.start) in self.cell_ranges[name]]

    def _find_regions(self) -> list[Region]:
        marked = [
            self._region(range(cell.first_line + each.start, cell.first_line + each.stop))
            for cell in self.cells.all
            if cell.kind == "code"
            for each in cell.regions
        ]
        taken = {line for each in marked for line in each.lines}
        bugs = planted_bugs({n: text for n, text in self.lines.items() if n not in taken}, self.statements)
        regions = marked + [self._region(range(line, line + 1), tuple(texts)) for line, texts in bugs.items()]
        for program in self.solution.programs.values():
            if isinstance(program.node, FUNCTIONS) and not any(each.overlaps(program.definition) for each in regions):
                regions.append(Region(body_of(program.node, self.lines), frozenset([program.name])))
        return sorted(regions, key=lambda each: each.lines.start)

    def _region(self, lines: range, bug: tuple[str, ...] | None = None) -> Region:
        touched = self.touching(Region(lines, frozenset()))
        named = frozenset(name for each in touched for name in each.names.binds | each.names.changes)
        return Region(lines, named.intersection(self.assignment.exercises), bug)

    def _require_blank(self, name: str) -> None:
        definition = self.solution.programs[name].definition
        assert definition
        if PRIVATE_TAG in self.cells.all[self.cell_of(definition.line) - 1].labels:
            raise BadStub(definition.line, f"`{name}` is an exercise, so its cell cannot be private.")
        is_variable = self.kinds[name] == "variable"
        if not any(is_variable or each.overlaps(definition) for each in self.regions_of(name)):
            raise BadStub(
                definition.line,
                f"`{name}` gets its last value here, in code that is handed out. Put `### BEGIN SOLUTION` and "
                "`### END SOLUTION` around what the learner is to write, or use another name here.",
            )

    def _unnamed_cells(self) -> dict[str, SolutionCell]:
        """An exercise that has no Python name gets the cell that is tagged with its name, or else the next one left."""
        exercises, file = self.assignment.exercises, self.assignment.solution.name
        names = [name for name in exercises if name not in self.cell_ranges]
        if checked := [name for name in names if not exercises[name].written_points]:
            raise GraderFault(f"{file} does not define {checked[0]}. If a person marks it, give it `written_points`.")
        taken = {number for each in self.cell_ranges.values() for number in each}
        free = [each for each in self.cells.all if each.regions and each.number not in taken]
        tagged = {name: cell for name in names for cell in free if name in cell.labels}
        names = [each for each in names if each not in tagged]
        free = [each for each in free if each not in tagged.values()]
        texts = [each for each in free if each.kind != "code"]
        if names and len(names) not in (len(texts), len(free)):
            raise GraderFault(
                f"{file} has {len(free)} cells with solution markers that could answer {', '.join(names)}. Give each "
                "of those exercises one such cell, and tag it with the exercise's name."
            )
        return tagged | dict(zip(names, texts if len(texts) == len(names) else free, strict=False))
