"""Puts blanks in place of a worksheet's answers, and refuses a result that is broken or gives an answer away."""

import ast
import re
from collections.abc import Iterator

from grader.author.blanks import BadStub, filler, lost_names
from grader.author.layout import Layout, Region
from grader.author.regions import PRIVATE_TAG, SolutionCell
from grader.reading.in_order import trained_by
from grader.reading.names import DEFINITIONS
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements
from grader.reading.stubs import CODE_BLANK, TEXT_BLANK
from grader.reading.uses import names_used

_ASSIGNMENTS = ast.Assign, ast.AnnAssign
_UNNAMED = "markdown", "code"
_Lines = list[tuple[int, str]]  # each with the number of the solution's line of code that it stands for


class Blanking:
    def __init__(self, layout: Layout) -> None:
        self.layout, cells = layout, layout.cells.all
        self._replacements = dict(self._replace_regions())
        self._stub = {each.number: (self._code if each.kind == "code" else self._text)(each) for each in cells}
        code = [self._stub[each.number] or [(each.first_line, "")] for each in cells if each.kind == "code"]
        self._origins = [line for cell in code for line, _ in cell]
        texts = ["\n".join(text for _, text in cell) for cell in code]
        self.statements = split_statements(Source.from_cells("stub", [*enumerate(texts, start=1)]))
        self._refuse_broken_code()
        self._refuse_copied_answers()

    def text_of(self, cell: SolutionCell) -> str:
        return "\n".join(text for _, text in self._stub[cell.number]).strip("\n")

    def stub_of(self, name: str) -> str:
        """What `grader reset` puts back."""
        layout = self.layout
        if layout.kinds[name] in ("markdown", "text"):
            return self.text_of(layout.cells.all[layout.cell_ranges[name][0] - 1])
        if layout.kinds[name] in ("function", "class"):
            return next(each.text for each in reversed(self.statements) if name in each.names.binds)
        hidden = {line for each in layout.regions_of(name) for line in each.lines}
        touching = (each for each in self.statements if not hidden.isdisjoint(map(self._origin, each.span)))
        others = layout.assignment.exercises.keys() - {name}
        own = (each for each in touching if name in each.names.binds or others.isdisjoint(each.names.replaces))
        return "\n".join(each.text for each in own) or CODE_BLANK

    def companions_of(self, name: str) -> tuple[str, ...]:
        """The other variables that are set along with this one, such as a split's parts or a loop's weights."""
        layout = self.layout
        if layout.kinds[name] != "variable" or not (definition := layout.solution.programs[name].definition):
            return ()
        hidden = [each for region in layout.regions_of(name) for each in layout.touching(region)]
        shaped = set[str]().union(*(each.names.binds | each.names.changes | trained_by(each) for each in hidden))
        # What only the solution has a name for is nothing to the learner's later code.
        known = set[str]().union(*(each.names.binds for each in self.statements if not each.names.imports))
        start = layout.cell_ranges[name].start
        not_earlier = {other for other, cells in layout.cell_ranges.items() if cells.start >= start}
        return tuple(sorted((shaped & known | definition.names.replaces) - not_earlier))

    def _origin(self, stub_line: int) -> int:
        return self._origins[stub_line - 1]

    def _replace_regions(self) -> Iterator[tuple[Region, list[str]]]:
        layout = self.layout
        hidden = {line for each in layout.regions if each.bug is None for line in each.lines}
        given = [each for each in layout.statements if not hidden.issuperset(each.span)]
        used = set[str]().union(*(each.names.reads | each.names.reads_when_called for each in given))
        used = used.union(*names_used(layout.assignment, "learner").values())
        mentioned = {word for cell in layout.cells.all for word in re.findall(r"\w+", cell.prose)}
        asked_for: set[str] = set()
        for region in layout.regions:
            if region.bug is not None:
                yield region, list(region.bug)
            elif any(each.line < region.lines.start for each in layout.touching(region)):
                yield region, self._blank_within_statement(region)
            else:
                names = self._names_to_set(region, used, mentioned, given, asked_for)
                asked_for.update(names)
                is_text = {layout.kinds.get(name) for name in region.owners} == {"text"}
                lines = [
                    f'{name} = """\n\n"""' if layout.kinds.get(name) == "text" else f"{name} = ..." for name in names
                ]
                yield region, "\n".join([CODE_BLANK] * (not is_text) + lines).split("\n")

    def _blank_within_statement(self, region: Region) -> list[str]:
        """Indented as its code was, since markers often stand at the margin."""
        lines = self.layout.lines
        code = (lines[n] for n in region.lines if lines[n].lstrip()[:1] not in ("#", ""))
        first = next(code, lines.get(region.lines.start, "    "))
        indent = first[: len(first) - len(first.lstrip())]
        return [indent + each for each in (CODE_BLANK, *filler(region.lines, self.layout.touching(region)))]

    def _names_to_set(
        self, region: Region, used: set[str], mentioned: set[str], given: list[Statement], asked_for: set[str]
    ) -> list[str]:
        """Its exercises, and what the worksheet goes on to use, less the names that have a value already."""
        touched, solution = self.layout.touching(region), self.layout.solution
        assigned = {name for each in touched if isinstance(each.node, _ASSIGNMENTS) for name in each.names.binds}
        defined = {name for each in touched if isinstance(each.node, DEFINITIONS) for name in each.names.binds}
        wanted = region.owners | used & ((assigned | defined) & mentioned | (assigned if region.owners else set()))

        def has_value(name: str) -> bool:
            # A demonstration further up may have used an exercise's name too.
            is_answer = name in region.owners and region.overlaps(solution.programs[name].definition)
            since = solution.extents[name][0] if is_answer else 0
            above = (each for each in given if since <= each.line < region.lines.start)
            return any(name in each.names.binds for each in above) or (name in asked_for and not is_answer)

        in_text_order = (word for each in touched for word in re.findall(r"\w+", each.text) if word in each.names.binds)
        return [name for name in dict.fromkeys(in_text_order) if name in wanted and not has_value(name)]

    def _label(self, cell: SolutionCell) -> str | None:
        """The exercise that is this cell itself."""
        cells = ((name, self.layout.cell_ranges[name]) for name, kind in self.layout.kinds.items() if kind in _UNNAMED)
        return next((name for name, numbers in cells if cell.number in numbers), None)

    def _text(self, cell: SolutionCell) -> _Lines:
        heading = [f"**Your answer to `{label}`:**", ""] if (label := self._label(cell)) else []
        texts = {each.start: ["", *heading * (each is cell.regions[0]), TEXT_BLANK, ""] for each in cell.regions}
        texts |= {offset: [cell.lines[offset]] for offset in cell.given}
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(line for offset in sorted(texts) for line in texts[offset]))
        return [(0, line) for line in text.split("\n")]

    def _code(self, cell: SolutionCell) -> _Lines:
        texts = {cell.first_line + offset: [cell.lines[offset]] for offset in cell.given}
        for region, replacement in self._replacements.items():
            # A function's body that is only a docstring leaves an empty region below it.
            if (
                self.layout.cell_of(region.lines.start - (not region.lines)) == cell.number
                and PRIVATE_TAG not in cell.labels
            ):
                texts = {line: each for line, each in texts.items() if line not in region.lines}
                texts[region.lines.start] = replacement + texts.get(region.lines.start, [])
        heading = [(cell.first_line, f"# Your answer to {label}")] if (label := self._label(cell)) else []
        return heading + [(line, text) for line in sorted(texts) for text in texts[line]]

    def _refuse_broken_code(self) -> None:
        if broken := next((each for each in self.statements if each.error), None):
            message = f"without the solution, this is not valid Python ({broken.error}). Move the markers."
            raise BadStub(self._origin(broken.error_line), message)
        for name, user in lost_names(self.statements, self.layout.statements):
            advice = "Define it outside the markers, or name it in the task, so that the learner knows to define it."
            raise BadStub(self._origin(user.line), f"this uses `{name}`, which learners do not get. {advice}")
        for each in self.statements:
            for name in sorted(each.names.binds & {"check", "hint"} - each.names.imports.keys()):
                raise BadStub(self._origin(each.line), f"the notebook needs the name `{name}` itself. Use another.")

    def _refuse_copied_answers(self) -> None:
        layout = self.layout
        shown = {text.strip(): line for cell in self._stub.values() for line, text in cell}
        for name, (first, _) in layout.solution.extents.items():
            own = (n for each in layout.regions if name in each.owners and each.bug is None for n in each.lines)
            answer = [text for n in own if (text := layout.lines[n].strip())[:1] not in ("#", "")]
            if answer and all(each in shown for each in answer):
                message = f"all of the answer to {name} also stands outside its markers. Take that copy out."
                raise BadStub(shown[answer[0]] or first, message)
