"""Follows a name to the top-level statements that its value depends on, in time that grows as the file does."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from grader.reading.names import root_name
from grader.reading.statements import Statement

_STAR = "*"  # what it binds could be any name, so it is in every slice
_NAMESPACES, _OWN_FILES = "every namespace", "the learner's other files"
_BUILTINS = frozenset(vars(builtins))
_SHARES_SETTINGS_WITH = {"keras": "tensorflow", "seaborn": "matplotlib"}


class Slicer:
    """Statements are known by their place in `statements`. `own_packages` are the learner's other files."""

    def __init__(self, statements: list[Statement], own_packages: Collection[str] = ()) -> None:
        self.statements, self._own_packages = statements, {"", *own_packages}
        self.binders: dict[str, list[int]] = defaultdict(list)
        self.packages: dict[str, str] = {}  # of each name that stands for a library, or for a part of one
        for index, statement in enumerate(statements):
            self.packages |= {name: each for name, each in statement.names.imports.items() if self.is_library(each)}
            for name in statement.names.binds:
                self.binders[name].append(index)
        self.shapers: dict[str, list[int]] = defaultdict(list)
        for index, names in enumerate(statement.names for statement in statements):
            for name in names.binds | {each for each in names.changes if each not in self.packages}:
                self.shapers[name].append(index)
            for name in _settings_in(names.configures, self.packages):
                self.shapers[name].append(index)
            if "__future__" in names.imports.values():
                self.shapers[_STAR].append(index)

    def narrow(self, wanted: Iterable[tuple[str, int]]) -> set[int]:
        """What evidently shapes each name's value before the given place. It leaves training and downloads out."""
        return _Walk(self, lambda _: False).run(wanted)

    def with_data(self, wanted: Iterable[tuple[str, int]], *, answers: Collection[str] = ()) -> set[int]:
        """The same, and every statement that could change data which those use. Calls of the `answers` are left out."""
        return _Walk(self, self._is_changeable_data, answers).run(wanted)

    def wide(self, wanted: Iterable[tuple[str, int]]) -> set[int]:
        """Every statement that could get at an object, a function or a setting which the values use."""
        return _Walk(self, self._can_change).run(wanted)

    def at(self, places: set[int]) -> tuple[Statement, ...]:
        return tuple(self.statements[index] for index in sorted(places))

    def _is_changeable_data(self, name: str) -> bool:
        is_code = any(self.statements[index].names.has_definition for index in self.binders.get(name, ()))
        holds_data = name in self._with_attributes if is_code else name.isidentifier() or name == _OWN_FILES
        return holds_data and self._can_change(name)

    def _can_change(self, name: str) -> bool:
        """False for a library, a constant and a plain function, which no other statement can alter unseen."""
        if name in self._rebound_by_functions or not (name.isidentifier() or name == _STAR):
            return True
        statements = [self.statements[index] for index in self.binders.get(name, ())]
        if name in self._with_attributes and any(isinstance(each.node, ast.FunctionDef) for each in statements):
            return True
        return not all(each.names.is_inert or self.is_library(each.names.imports.get(name, "")) for each in statements)

    @cached_property
    def users(self) -> dict[str, list[int]]:
        """For each name, the statements that mention it. A library's settings and the namespaces count as names."""
        packages = dict(self.packages)
        imports = (pair for statement in self.statements for pair in statement.names.imports.items())
        from_own_files = {name for name, package in imports if not self.is_library(package)}
        users: dict[str, list[int]] = defaultdict(list)
        for index, statement in enumerate(self.statements):
            names, value = statement.names, getattr(statement.node, "value", None)
            if isinstance(value, ast.Name | ast.Attribute) and (package := packages.get(root_name(value) or "")):
                packages |= dict.fromkeys(names.binds, package)
            read = names.reads | names.reads_when_called
            for name in read | _settings_in(names.may_configure, packages):
                users[name].append(index)
            is_from_star = _STAR in from_own_files and any(each not in self.binders for each in read - _BUILTINS)
            if is_from_star or not from_own_files.isdisjoint(read):
                users[_OWN_FILES].append(index)
            if names.uses_namespaces:
                users[_NAMESPACES].append(index)
        return users

    @cached_property
    def _rebound_by_functions(self) -> set[str]:
        return {name for statement in self.statements for name in statement.names.binds_when_called}

    @cached_property
    def _with_attributes(self) -> set[str]:
        return {name for statement in self.statements for name in statement.names.has_attributes}

    def is_library(self, package: str) -> bool:
        return package not in self._own_packages


class _Walk:
    """One slice in the making. Each statement and each name is visited a fixed number of times."""

    def __init__(self, slicer: Slicer, is_followed: Callable[[str], bool], not_passed_on: Collection[str] = ()) -> None:
        self._slicer, self._is_followed, self._end = slicer, is_followed, len(slicer.statements)
        # A value is "early" if a top-level statement uses it, so that its functions may run before the file's end.
        self._to_take: list[tuple[int, bool]] = []
        self._to_follow: list[str] = []
        self._taken: set[tuple[int, bool]] = set()
        self._traced: set[tuple[str, int, bool, bool]] = set()
        self._considered: set[str] = set()
        self._followed: set[str] = set()
        self._not_passed_on = set(not_passed_on)
        self._bindings_followed: set[int] = set()

    def run(self, wanted: Iterable[tuple[str, int]]) -> set[int]:
        for name, place in wanted:
            self._want(name, place, early=False)
        self._want(_STAR, self._end, early=False)
        self._consider(_NAMESPACES)
        while self._to_take or self._to_follow:
            if self._to_take:
                self._take(*self._to_take.pop())
            else:
                self._follow(self._to_follow.pop())
        return {index for index, _ in self._taken}

    def _want(self, name: str, place: int, *, early: bool, every_value: bool = False) -> None:
        shapers = self._slicer.shapers.get(name, [])
        count = bisect_left(shapers, place)
        if not count and name not in _BUILTINS:
            # Cells may have run in another order than they stand in.
            self._to_take += [(index, early) for index in self._slicer.binders.get(name, [])[:1]]
        for index in (shapers[at] for at in reversed(range(count))):
            if (key := (name, index, early, every_value)) in self._traced:
                break
            self._traced.add(key)
            self._to_take.append((index, early))
            if name in self._slicer.statements[index].names.replaces and not every_value:
                break
        self._consider(name)

    def _consider(self, name: str) -> None:
        if name not in self._considered:
            self._considered.add(name)
            if self._is_followed(name):
                self._to_follow.append(name)

    def _take(self, index: int, early: bool) -> None:
        if (index, early) in self._taken:
            return
        self._taken.add((index, early))
        names = self._slicer.statements[index].names
        for name in names.reads:
            self._want(name, index, early=True)
        for name in names.reads_when_called:
            self._want(name, self._end, early=early, every_value=early)
        for package in names.imports.values():
            self._want(_settings_of(package) if self._slicer.is_library(package) else _OWN_FILES, self._end, early=True)

    def _follow(self, name: str) -> None:
        """Takes whatever uses the name. What such a statement binds may lead to the same object."""
        if name in self._followed:
            return
        self._followed.add(name)
        for index in self._slicer.users.get(name, ()):
            names = self._slicer.statements[index].names
            # A plain function does nothing until it is called.
            if not names.is_inert:
                self._to_take.append((index, True))
            if index not in self._bindings_followed:
                self._bindings_followed.add(index)
                self._to_follow += names.binds - names.imports.keys() - self._not_passed_on


def _settings_in(names: set[str], packages: dict[str, str]) -> set[str]:
    return {_settings_of(packages[name]) for name in names if name in packages}


def _settings_of(package: str) -> str:
    """A stand-in name for whatever has been set in a library."""
    return f"settings of {_SHARES_SETTINGS_WITH.get(package, package)}"
