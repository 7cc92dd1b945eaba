"""Tells Keras' own methods from those that a learner has overridden or patched, and overrides some for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def is_stock(instance: Any, *methods: str) -> bool:
    return all(is_from_keras(getattr(instance, method)) for method in methods)


def is_from_keras(method: Any) -> bool:
    # A wrapper can copy a function's name and module, but not its globals.
    return str(getattr(method, "__globals__", {}).get("__name__")).startswith("keras.")


@contextmanager
def overridden(instance: Any, **replacements: Any) -> Iterator[None]:
    """Goes past Keras' tracking of attributes. One that is set anew in the meantime, as by `compile`, stays so."""
    attributes = vars(instance)
    usual = {name: attributes[name] for name in replacements if name in attributes}
    attributes.update(replacements)
    try:
        yield
    finally:
        for name in [name for name in replacements if attributes.get(name) is replacements[name]]:
            if name in usual:
                attributes[name] = usual[name]
            else:
                del attributes[name]


@contextmanager
def replaced(kind: Any, name: str, replacement: Any) -> Iterator[None]:
    """Replaces something that a module defines, or a class for all of its instances."""
    usual = vars(kind)[name]
    setattr(kind, name, replacement)
    try:
        yield
    finally:
        setattr(kind, name, usual)
