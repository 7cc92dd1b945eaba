"""Which global names may stand for the same object, so that a change through one is a change to all."""

import ast
from collections.abc import Iterable, Iterator

from grader.reading.names import called_name, item_of, root_name

_ADDING = ("append", "insert")
_COLLECTIONS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.ListComp, ast.DictComp, ast.SetComp)


class Aliases:
    """Items count only among lists, dicts and sets: a dict of results must not tie a setting to a trained model."""

    def __init__(self, nodes: Iterable[ast.stmt | None]) -> None:
        self._groups: dict[str, set[str]] = {}
        self._collections: set[str] = set()
        for node in nodes:
            if isinstance(node, ast.Assign):
                self._assign(node.targets, node.value)
            elif isinstance(call := getattr(node, "value", None), ast.Call) and called_name(call) in _ADDING:
                self._hold(root_name(call.func) or "", call.args)

    def of(self, name: str) -> set[str]:
        return self._groups.get(name, set())

    def also_changed(self, names: set[str]) -> set[str]:
        """The names, their aliases, and whatever holds one of them."""
        changed: set[str] = set()
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in changed:
                changed |= (group := {name, *self.of(name)})
                pending += [each.removesuffix(item_of("")) for each in group]
        return changed

    def _assign(self, targets: list[ast.expr], value: ast.expr) -> None:
        same = {target.id for target in targets if isinstance(target, ast.Name)}
        taken_from = root_name(value) if isinstance(value, ast.Subscript) else None
        if isinstance(value, _COLLECTIONS) or root_name(value) in self._collections:
            self._collections |= same
        for name in same if isinstance(value, _COLLECTIONS) else ():
            self._hold(name, [value])
        for holder in filter(None, (root_name(target) for target in targets if not isinstance(target, ast.Name))):
            self._hold(holder, [value])
        if isinstance(value, ast.Name):
            same.add(value.id)
        elif taken_from and taken_from in self._collections:
            same.add(item_of(taken_from))
        self._join(same)

    def _hold(self, holder: str, values: list[ast.expr]) -> None:
        self._join({item_of(holder), *(name for name in _held(values) if name in self._collections)})

    def _join(self, names: set[str]) -> None:
        if len(names) > 1:
            group = max((self.of(name) for name in names), key=len)
            joining = names.union(*(self.of(name) for name in names if self.of(name) is not group)) - group
            group |= joining
            self._groups |= dict.fromkeys(joining, group)


def _held(values: list[ast.expr]) -> Iterator[str]:
    pending = list(values)
    while pending:
        if isinstance(value := pending.pop(), ast.Name):
            yield value.id
        pending += getattr(value, "elts", None) or (value.values if isinstance(value, ast.Dict) else [])
