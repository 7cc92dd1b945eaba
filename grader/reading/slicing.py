"""Picks the top-level statements that an exercise depends on, so that training and downloads beside it never run."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches

from grader.reading.aliases import Aliases
from grader.reading.names import ANYTHING, FUNCTIONS, Names, names_in, root_name, settings_of
from grader.reading.program import Program
from grader.reading.source import Source, Unreadable
from grader.reading.statements import Statement, spare_statements, split_statements

_MAX_STEPS = 500_000


class Slicer:
    def __init__(self, source: Source) -> None:
        self.statements = _statements_that_count(source)
        self._names = [names_in(statement) for statement in self.statements]
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._packages: dict[str, str] = {}
        for index, names in enumerate(self._names):
            self._packages |= names.imports
            for name in names.binds:
                self._binders[name].append(index)
        self._aliases = Aliases(statement.node for statement in self.statements)
        self._touchers: dict[str, list[int]] = defaultdict(list)
        for index, names in enumerate(self._names):
            self._steps = 0
            for name in names.binds | names.imports.keys() | self._changed_by(names):
                self._touchers[name].append(index)

    def program(self, name: str, other_exercises: Collection[str] = ()) -> Program:
        binders = self._definitions(name)
        lookalike = self._lookalike(name, binders, other_exercises)
        if not binders and ANYTHING not in self._touchers:
            return Program(name, lookalike=lookalike)
        statements = self._statements_at(self._needed(name, set(self._binders.get(name, ())) - set(binders)))
        if not binders:
            return Program(name, statements, lookalike=lookalike)
        data = frozenset(filter(self._holds_data, self._names[binders[-1]].reads_when_called))
        return Program(name, statements, self.statements[binders[-1]], data, lookalike)

    def statements_for(self, names: Collection[str]) -> tuple[Statement, ...]:
        """What a module must run to provide those of the names that it has."""
        wanted = [name for name in names if name in self._binders or ANYTHING in self._touchers]
        return self._statements_at({index for name in wanted for index in self._needed(name, set())})

    def _statements_at(self, needed: set[int]) -> tuple[Statement, ...]:
        future = {index for index, names in enumerate(self._names) if "__future__" in names.imports.values()}
        return tuple(self.statements[index] for index in sorted(needed | future))

    def _definitions(self, name: str) -> list[int]:
        """The name's bindings, less results stored over the function, as in `loss, accuracy = model.evaluate()`."""
        kept: list[int] = []
        for index in self._binders.get(name, ()):
            answered = any(_is_finished_function(self.statements[earlier].node) for earlier in kept[-1:])
            statement = self.statements[index]
            if not (isinstance(statement.node, ast.Delete) or (answered and is_result(statement, name))):
                kept.append(index)
        return kept

    def _needed(self, name: str, skipped: set[int]) -> set[int]:
        end = len(self.statements)
        needed: set[int] = set()
        # Each want is a name, the position at which it is looked up, and the position at which its value is called.
        seen: set[tuple[str, int, int]] = set()
        wants = [(name, end, end)]
        self._steps = 0
        while wants:
            if (want := wants.pop()) in seen:
                continue
            seen.add(want)
            wanted, position, called_at = want
            for index in self._sources_of(wanted, position, skipped if wanted == name else set(), wanted != name):
                needed.add(index)
                names = self._names[index]
                self._count(1 + len(names.reads) + len(names.reads_when_called))
                wants += [(read, index, when) for read in names.reads for when in (index, called_at)]
                wants += [(read, later, called_at) for read, later in self._given_later(index)]
                wants += [(read, when, when) for read in names.reads_when_called for when in (index, called_at)]
                wants += [(settings_of(package), called_at, called_at) for package in names.packages]
        return needed

    def _sources_of(self, name: str, position: int, skipped: set[int], with_stars: bool) -> Iterator[int]:
        """The statements that shape the value which `name` has just before `position`."""
        touchers = self._touchers.get(name, [])
        since = -1
        for index in reversed(touchers[: bisect_left(touchers, position)]):
            if index not in skipped:
                yield index
                if name in self._names[index].replaces:
                    since = index
                    break
        if with_stars or since < 0:
            yield from (index for index in self._touchers.get(ANYTHING, ()) if since < index < position)

    def _given_later(self, index: int) -> Iterator[tuple[str, int]]:
        """What a statement reads before any other gives it: cells may have run in another order than they stand in."""
        for name in self._names[index].reads:
            first = self._binders.get(name, [index])[0]
            if first > index and not hasattr(builtins, name) and _is_quick(self.statements[first].node):
                yield name, first + 1

    def _changed_by(self, names: Names) -> set[str]:
        changed, configured = set(names.changes), set(names.configures)
        changed |= {given for function, given in names.passes if self._changes_arguments(function)}
        if len(names.reads) == 1 and not names.binds:
            for function in (self._names[index] for index in self._binders.get(min(names.reads), ())[-1:]):
                if function.setup and self._binders.keys() & function.reads_when_called <= self._packages.keys():
                    changed |= function.setup.changes
                    configured |= function.setup.configures
        reached: set[str] = set()
        pending = list(names.reads)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                self._count(len(self._aliases.of(name)))
                pending += self._aliases.of(name)
                for binder in (self._names[index] for index in self._binders.get(name, ())):
                    self._count(1 + len(binder.reads_when_called))
                    changed |= binder.changes_when_called
                    pending += binder.reads_when_called
        changed = self._aliases.also_changed(changed)
        settings = {settings_of(self._packages[name]) for name in configured if name in self._packages}
        return {name for name in changed if name not in self._packages or name == ANYTHING} | settings

    def _changes_arguments(self, function: str) -> bool:
        return any(self._names[index].changes_arguments for index in self._binders.get(function, ()))

    def _holds_data(self, name: str) -> bool:
        nodes = [self.statements[index].node for index in self._binders.get(name, ())]
        return bool(nodes) and name not in self._packages and not any(map(_defines_code, nodes))

    def _lookalike(self, name: str, binders: list[int], other_exercises: Collection[str]) -> tuple[str, int] | None:
        """Where the answer may be, should the name be missing or its last definition be the stub."""
        for earlier in (self.statements[index] for index in reversed(binders[:-1])):
            if _is_finished_function(earlier.node) and earlier.text != self.statements[binders[-1]].text:
                return name, earlier.line
        functions = {
            statement.node.name.lower(): (statement.node.name, statement.node.lineno)
            for statement in self.statements
            if isinstance(statement.node, FUNCTIONS) and statement.node.name not in (name, *other_exercises)
        }
        return next((functions[close] for close in get_close_matches(name.lower(), functions, 1, 0.72)), None)

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise Unreadable("The top-level statements depend on each other in too many ways to follow.")


def _statements_that_count(source: Source) -> list[Statement]:
    """A main guard's body and a text cell count only where they give a name that nothing else does."""
    statements, spare = [], spare_statements(source)
    for statement in split_statements(source):
        if isinstance(statement.node, ast.If) and _is_main_guard(statement.node):
            with suppress(RecursionError):
                spare += [Statement(node.lineno, ast.unparse(node), node) for node in statement.node.body]
        else:
            statements.append(statement)
    if spare:
        bound = {name for statement in statements for name in names_in(statement).binds}
        own = {name for statement in spare for name in names_in(statement).binds} - bound
        statements += [each for each in spare if _gives_only(names_in(each), own, bound)]
    return sorted(statements, key=lambda statement: statement.line)


def _gives_only(names: Names, own: set[str], bound: set[str]) -> bool:
    return not (names.binds | names.changes).isdisjoint(own) and (names.binds - names.imports.keys()).isdisjoint(bound)


def _is_main_guard(node: ast.stmt | None) -> bool:
    if not (isinstance(node, ast.If) and isinstance(test := node.test, ast.Compare)) or node.orelse:
        return False
    sides = {getattr(side, "id", None) or getattr(side, "value", None) for side in (test.left, *test.comparators)}
    return sides == {"__name__", "__main__"} and isinstance(test.ops[0], ast.Eq)


def _is_quick(node: ast.stmt | None) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, ast.Import | ast.ImportFrom) or _defines_code(node)


def _defines_code(node: ast.stmt | None) -> bool:
    return isinstance(node, (*FUNCTIONS, ast.ClassDef)) or isinstance(getattr(node, "value", None), ast.Lambda)


def _is_finished_function(node: ast.stmt | None) -> bool:
    if isinstance(node, FUNCTIONS):
        return not isinstance(node.body[-1], ast.Raise | ast.Pass)
    return _defines_code(node)


def is_result(statement: Statement, name: str) -> bool:
    """Whether the statement stores a computed value under the name, as opposed to defining or wrapping a function."""
    node = statement.node
    if node is None:
        return statement.text.startswith(name)
    if isinstance(node, ast.Import | ast.ImportFrom) or any(isinstance(part, FUNCTIONS) for part in ast.walk(node)):
        return False
    value = getattr(node, "value", None)
    if isinstance(value, ast.Call):
        return name not in map(root_name, value.args)
    is_written_answer = isinstance(value, ast.Constant) and isinstance(value.value, str)
    return not (is_written_answer or isinstance(value, ast.Lambda | ast.Name))
