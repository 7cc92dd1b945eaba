"""Copies of the namespaces that the guard watches. The fork server makes them, which spares each child the work."""

import sys
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from grader.running.child.guard import Snapshot
from grader.running.child.libraries import CAN_DRAW, TENSORFLOW

ENGINE = "grader"
# By group: the engine's own modules, and those that the probes and the helpers measure through.
_MODULES = {
    ENGINE: (ENGINE,),
    "python": ("builtins", "copy", "msgspec", "pathlib"),
    "numpy": ("numpy",),
    "matplotlib": ("matplotlib",),
    "keras": ("keras", "tensorflow._api.v2", "tensorflow.python.framework.ops", "tensorflow.python.framework.tensor"),
}
_NOT_MEASURING = ("tensorflow._api.v2.compat", "keras._tf_keras", "keras.src.applications", "keras.src.legacy")
_ready: dict[str, list[Snapshot]] = {}
_modules_loaded = [0]


def libraries_for(packages: set[str]) -> tuple[str, ...]:
    """The groups that a measurement can go through in a child which has asked for these packages."""
    optional = {"keras": TENSORFLOW, "matplotlib": CAN_DRAW}
    return "python", "numpy", *(group for group, users in optional.items() if packages & users)


def prepare() -> None:
    if _modules_loaded[0] != len(sys.modules):
        _modules_loaded[0] = len(sys.modules)
        _ready.update({group: _of_group(group) for group in _MODULES})


def take(groups: Iterable[str], outdated: Collection[str] = ()) -> list[Snapshot]:
    """Keeps none of them, so that learner code cannot find one here."""
    ready = {group: _ready.pop(group, None) for group in groups}
    return [each for group in ready for each in (group not in outdated and ready[group]) or _of_group(group)]


def of(namespace: Any) -> Snapshot:
    return namespace, dict(namespace), list(namespace.values())


def _of_group(group: str) -> list[Snapshot]:
    """The namespaces of the group's loaded modules, and of their classes."""
    prefixes = tuple(f"{name}." for name in _MODULES[group])

    def is_wanted(name: str) -> bool:
        is_top = name == "tensorflow" and group == "keras"
        return is_top or (f"{name}.".startswith(prefixes) and not name.startswith(_NOT_MEASURING))

    modules = [each for name, each in list(sys.modules.items()) if is_wanted(name) and isinstance(each, ModuleType)]
    classes = {id(each): each for module in modules for each in vars(module).values() if issubclass(type(each), type)}
    own = [each for each in classes.values() if is_wanted(str(each.__module__))]
    return [of(vars(each)) for each in (*modules, *own)]
