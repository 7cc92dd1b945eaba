"""The child's life: load the learner's statements, then answer calls."""

import __future__

import copy
import os
import re
import sys
import tempfile
import types
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from socket import socket
from typing import Any

import msgspec
import numpy as np

from grader.running import sharing
from grader.running.channel import Channel, Closed
from grader.running.child import SPARE_THREADS, keras, libraries, seeding
from grader.running.child.keras import shortcuts
from grader.running.child.tracebacks import FILE_NAME, describe_error
from grader.running.messages import ANSWER, Call, Form, Load, Prepare, Reply, Request
from grader.running.values import Array, Packed, Reference, pack, unpack

_REQUEST_DECODER = msgspec.msgpack.Decoder(Request)
_own_modules: set[str] = set()


def serve(connection: socket, confine: Callable[[str], str]) -> None:
    """`confine` is given the scratch folder, and says where that is afterwards."""
    channel = Channel(connection)
    session = _Session()
    with suppress(Closed):
        while True:
            request = _REQUEST_DECODER.decode(channel.receive())
            try:
                if isinstance(request, Prepare):
                    session = _Session()
                    libraries.preload(request.packages)
                    _settle_in(confine(request.scratch))
                    reply = Reply()
                elif isinstance(request, Load):
                    reply = session.load(request)
                else:
                    reply = session.call(request, {index: _shared(channel, request, index) for index in request.shared})
            except BaseException as error:
                reply = Reply(error=describe_error(error))
            reply.took_shortcuts = shortcuts.were_taken()
            for stream in (sys.__stdout__, sys.__stderr__):
                with suppress(Exception):
                    stream.flush()  # type: ignore[union-attr]
            channel.send(reply)


def _shared(channel: Channel, request: Call, index: int) -> np.ndarray:
    """Mapped twice: once for the answer, and once in the request, to show whether the answer has changed it."""
    descriptor, packed = channel.receive_file(), request.arguments[index]
    assert isinstance(packed, Array)
    packed.data, own = sharing.mapped(descriptor), sharing.mapped(descriptor)
    os.close(descriptor)
    return np.frombuffer(own, packed.dtype).reshape(packed.shape)


def _settle_in(scratch: str) -> None:
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch, KERAS_HOME=scratch)
    tempfile.tempdir = scratch
    # Graded code cannot import from the course, so self-check must not let it either.
    sys.path[:] = [entry for entry in sys.path if entry and not os.path.exists(f"{entry}/course.toml")]  # noqa: PTH110 - never raises
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")


def _install_modules(modules: tuple[tuple[str, str], ...]) -> None:
    """Writes the learner's other files where an import finds them, and forgets those of an earlier load."""
    for name in _own_modules:
        sys.modules.pop(name, None)
    _own_modules.clear()
    folder = Path("modules").resolve()
    for file, text in modules:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
        parts = Path(file).with_suffix("").parts
        _own_modules.update(".".join(parts[:length]) for length in range(1, len(parts) + 1))
    if modules:
        sys.path.insert(0, str(folder))
        sys.path_importer_cache.pop(str(folder), None)


class _Session:
    def __init__(self) -> None:
        self._objects: list[Any] = []
        self._module = types.ModuleType("submission")
        self._name = self._helper_source = ""
        self._flags = 0
        self._helpers: dict[str, Any] = {}
        self._load_errors: list[tuple[str, BaseException]] = []

    def load(self, request: Load) -> Reply:
        """As in a notebook, a statement that raises does not stop the next. Replies whether the name is defined."""
        # `tf.function` reads the source from the file.
        path = Path(FILE_NAME).resolve()
        path.write_text(request.text, encoding="utf-8")
        self._module = sys.modules["submission"] = types.ModuleType("submission")
        self._module.__file__ = str(path)
        self._name, self._helper_source, self._load_errors = request.name, request.helpers, []
        _install_modules(request.modules)
        texts = [request.text, *(text for _, text in request.modules)]
        if any(re.search("py_func|numpy_function|from_generator", text) for text in texts):
            os.environ.update(SPARE_THREADS)
        shortcuts.begin(stock=request.stock)
        seeding.reseed(request.seed, request.offset, keras.is_ready())
        self._flags = 0
        errors = [self._run(path, *statement) for statement in request.statements]
        for (line, text), error in zip(request.statements, errors, strict=True):
            # A cell may stand above the one that it needs.
            is_early = isinstance(error, NameError) and error.name in vars(self._module)
            if (error := self._run(path, line, text) if is_early else error) is not None:
                self._load_errors.append((text, error))
        defined = request.name in vars(self._module)
        if not defined and (cause := self._why_undefined(request.name)):
            raise cause
        return Reply(defined, passed_over=describe_error(self._load_errors[0][1]) if self._load_errors else None)

    def _run(self, path: Path, line: int, text: str) -> BaseException | None:
        try:
            code = compile("\n" * (line - 1) + text, path, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, vars(self._module))
        except MemoryError:
            raise
        except BaseException as error:
            return error
        return None

    def call(self, request: Call, shared: dict[int, np.ndarray]) -> Reply:
        values = (shared[n] if n in shared else unpack(each, self._resolve) for n, each in enumerate(request.arguments))
        arguments = [_in_form(value, request.form) for value in values]
        keywords = {
            name: _in_form(unpack(each, self._resolve), request.form) for name, each in request.keywords.items()
        }
        is_answer = request.scope == "answer"
        originals = list(map(_snapshot, arguments, request.arguments)) if is_answer else []
        reply = Reply()
        try:
            reply.value = pack(self._function(request)(*arguments, **keywords), self._refer)
        except BaseException as error:
            cause = self._why_undefined(error.name) if isinstance(error, NameError) else None
            reply.error = describe_error(cause or error)
        reply.changed_arguments = [n for n, original in enumerate(originals) if _differs(original, arguments[n])]
        if keras.is_ready():
            reply.fits = _child_module("keras.training").take_fits()
        if is_answer and libraries.matplotlib_is_ready():
            reply.figures = _child_module("figures").take_figures()
        return reply

    def _why_undefined(self, name: str | None) -> BaseException | None:
        """The error of the statement that should have defined the name, traced back to the first cause."""
        cause = None
        for text, error in reversed(self._load_errors):
            if name and re.search(rf"\b{re.escape(name)}\b|import \*", text):
                cause, name = error, error.name if isinstance(error, NameError) else None
        return cause

    def _function(self, request: Call) -> Any:
        if request.scope == "answer":
            return self._resolve(ANSWER)
        if request.scope == "helper":
            if not self._helpers:
                self._helpers["__name__"] = "helpers"
                exec(compile(self._helper_source, "helpers.py", "exec"), self._helpers)
            return self._helpers[request.name]
        module, _, name = request.name.rpartition(".")
        if not module:
            return _OBJECT_PROBES[name]
        return getattr(_child_module(module), name)

    def _resolve(self, reference: Reference) -> Any:
        return vars(self._module)[self._name] if reference == ANSWER else self._objects[reference.number]

    def _refer(self, value: Any) -> Reference:
        self._objects.append(value)
        return Reference(len(self._objects) - 1, type(value).__name__[:80])


_OBJECT_PROBES: dict[str, Callable[..., Any]] = {
    "getattr": getattr,
    "call": lambda function, /, *arguments, **keywords: function(*arguments, **keywords),
}


def _in_form(value: Any, form: Form) -> Any:
    if form == "arrays" or not isinstance(value, np.ndarray):
        return value
    import tensorflow as tf

    return tf.constant(value.astype(np.int32) if form == "tensors" and value.dtype == np.int64 else value)


def _child_module(name: str) -> Any:
    """Already imported: a confined child cannot read this package."""
    return sys.modules[f"{__package__}.{name}"]


def _snapshot(argument: Any, packed: Packed) -> Any:
    if isinstance(packed, Array) and isinstance(argument, np.ndarray):
        # The request still holds it, so nothing need be copied.
        return np.frombuffer(packed.data, packed.dtype).reshape(packed.shape)
    is_data = isinstance(argument, np.ndarray | list | dict) or type(argument).__name__ == "DataFrame"
    return copy.copy(argument) if is_data else None


def _differs(original: Any, argument: Any) -> bool:
    if original is None:
        return False
    if isinstance(original, np.ndarray):
        same_kind = (original.shape, original.dtype) == (argument.shape, argument.dtype)
        return not same_kind or not (np.array_equal(original, argument) or original.tobytes() == argument.tobytes())
    if isinstance(original, list | dict):
        return repr(original) != repr(argument)
    return not original.equals(argument)
