"""The ways to read one answer out of a file. The first is the quickest, and the others are for when it loses points."""

import ast
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial

from grader.reading import definitions
from grader.reading.modules import Modules, Slice
from grader.reading.program import Kind, Program
from grader.reading.slicing import Slicer
from grader.reading.source import Source
from grader.reading.statements import Statement
from grader.reading.stubs import is_blank
from grader.reading.top_level import TopLevel

# Code that uses these can see what any other statement has done.
_LOOKS_AROUND = {"importlib", "inspect", "open", "os", "pathlib", "sys"}


class Reader:
    """`exercises` are the assignment's, each with the other names that its checks ask for.

    Neither they nor the `given` definitions are taken for a misspelling of another name.
    """

    def __init__(
        self,
        source: Source,
        exercises: Mapping[str, Collection[str]] | None = None,
        kinds: Mapping[str, Kind] | None = None,
        given: Collection[str] = (),
    ) -> None:
        self.top_level, self.modules = TopLevel.of(source), Modules(source)
        self._exercises, self._kinds = exercises or {}, kinds or {}
        self._known = {*self._exercises, *given}
        self._slicer = Slicer(self.top_level.counted, self.modules.packages)

    def narrow(self, name: str) -> Program:
        """The answer, and the statements that it evidently needs."""
        return self._sliced(name, definitions.likely_definition(self._slicer, name), Slicer.narrow)

    def first(self, name: str) -> Program:
        """The same, and whatever could change its data. That may be long training, so it gets only a short time."""
        narrow, cut = self.narrow(name), partial(Slicer.with_data, answers=self._exercises)
        first = self._sliced(name, definitions.likely_definition(self._slicer, name), cut)
        return narrow if first == narrow else replace(first, is_tentative=True)

    def wide(self, name: str) -> Program:
        """With every statement that could affect it. An author's code is read so, since it gets no second reading."""
        return self._sliced(name, definitions.likely_definition(self._slicer, name), Slicer.wide)

    def further(self, judged: Program, *, may_lack_code: bool) -> Iterator[Program]:
        """The readings that could give another result. With `may_lack_code`, anything left out could be why."""
        name, slicer = judged.name, self._slicer
        results = definitions.results_over_functions(slicer.statements) if may_lack_code else set()
        if not results.isdisjoint(judged.statements):
            spared = copy(self)
            spared._slicer = Slicer([each for each in slicer.statements if each not in results], self.modules.packages)
            yield spared.narrow(name)
        is_entangled = (wide := self.wide(name)) != self.narrow(name)
        if is_entangled:
            yield wide
        likely = definitions.likely_definition(slicer, name)
        if likely is not None and (own := definitions.own_function_before(slicer, name, likely)) is not None:
            yield self._sliced(name, own, Slicer.wide)
        if is_entangled or may_lack_code or _looks_around(judged):
            # Only a statement that does not show the name could replace a stub.
            yield self._whole(judged, None if is_blank(judged) else judged.definition)
        bindings = (each for each in reversed(self.top_level.whole) if each.node and name in each.names.binds)
        last = next((each for each in bindings if not isinstance(each.node, ast.Delete)), judged.definition)
        if last is not judged.definition:
            yield self._whole(judged, last)

    def _sliced(self, name: str, index: int | None, cut: Slice) -> Program:
        slicer = self._slicer
        lookalike = definitions.find_lookalike(slicer, name, index, self._known)
        # What changes the answer later, as `answer.scale = 2` does, counts up to the next binding of its name.
        later = (each for each in slicer.binders.get(name, ()) if index is not None and each > index)
        is_only_deleted = index is None and name in slicer.binders
        wanted = [] if is_only_deleted else [(name, next(later, len(slicer.statements)))]
        wanted += [(other, len(slicer.statements)) for other in self._exercises.get(name, ())]
        kind = self._kinds.get(name, "function")
        program = Program(name, slicer.at(cut(slicer, wanted)), lookalike=lookalike, kind=kind)
        if index is not None:
            definition = slicer.statements[index]
            data = (each for each in definition.names.reads_when_called if definitions.holds_data(slicer, each))
            program = replace(program, definition=definition, data_globals=frozenset(data))
        return self.modules.complete(program, cut)

    def _whole(self, sliced: Program, definition: Statement | None) -> Program:
        statements = tuple(each for each in self.top_level.whole if each.node or each is definition)
        whole = replace(sliced, statements=statements, definition=definition, is_tentative=True)
        return self.modules.complete(whole, None)


def bare(program: Program) -> Program:
    """Only what gives a name its first value: for a file whose other statements do not come to an end."""
    bound: set[str] = set()
    kept = []
    for each in program.statements:
        is_first = isinstance(each.node, ast.Assign | ast.AnnAssign) and not each.names.binds <= bound
        if is_first or each.names.has_definition or each.names.imports or each is program.definition:
            kept.append(each)
            bound |= each.names.binds
    return replace(program, statements=tuple(kept))


def _looks_around(program: Program) -> bool:
    return not _LOOKS_AROUND.isdisjoint(program.packages) or any(
        each.names.uses_namespaces or "open" in each.names.reads | each.names.reads_when_called
        for each in program.statements
    )
