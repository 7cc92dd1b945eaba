"""Notices learner code that reaches for the engine, and seals each reply so that none can be made up.

The guard is an audit hook, which Python gives no way to remove. It holds a key that the supervisor learnt before any
learner code ran. At each new kind of alarm it replaces that key by one derived from it, so the supervisor can tell
from every later seal, and the old key is gone before anything could read it.
"""

import builtins
import ctypes
import gc
import sys
from _thread import get_ident
from functools import partial
from hashlib import blake2b
from operator import is_
from os import urandom
from sys import _getframe
from types import FrameType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, Literal

Alarm = Literal["looked", "engine", "library"]
ALARMS: tuple[Alarm, ...] = ("looked", "engine", "library")
Snapshot = tuple[Any, dict[str, Any], list[Any]]  # a namespace, a copy of it, and its values when last looked at
SEAL_BYTES = 32
NO_SEAL = bytes(SEAL_BYTES)
HELPERS_FILE = "helpers.py"
# Our own events. Only the loop may raise the first two; the others can do no more than raise the alarm.
BEGIN, SEAL = "tensorgrade.begin", "tensorgrade.seal"
WATCH, LOOK, OVERRIDE, RAISE_ALARM = (f"tensorgrade.{each}" for each in ("watch", "look", "override", "alarm"))
_READ_CLOSURE = "tensorgrade.closure"

# No library has a use for these while it serves an answer.
_ALWAYS = frozenset({"gc.get_objects", "gc.get_referents", "gc.get_referrers", "sys._current_frames", RAISE_ALARM})
# These count when learner code causes them. Some count only for certain attributes.
_FROM_LEARNER = frozenset({"sys._getframe", "sys.addaudithook", "sys.setprofile", "sys.settrace", "code.__new__"})
_FROM_LEARNER |= {"compile", "ctypes.cdata", "ctypes.dlopen", "ctypes.dlsym", "ctypes.string_at", "marshal.loads"}
_FOR_ATTRIBUTES = MappingProxyType(
    {
        "object.__getattr__": ("ag_frame", "cr_frame", "gi_frame", "tb_frame"),
        "object.__setattr__": ("__code__", "__defaults__", "__kwdefaults__"),
    }
)
_EVENTS = _ALWAYS | _FROM_LEARNER | {*_FOR_ATTRIBUTES, BEGIN, SEAL, WATCH, LOOK, OVERRIDE, _READ_CLOSURE}
# What these get at, they hand to their caller.
_HANDING_FILES = ("inspect.py", "ctypes/__init__.py")
_HANDING_FUNCTIONS = ("currentframe", "walk_stack", "walk_tb")
_WRAPPERS = (
    (property, "fget"),
    (partial, "func"),
    *((each, "__func__") for each in (classmethod, staticmethod, MethodType)),
)
# People silence these, and no measurement goes through them.
_HARMLESS = ("input", "print", "show")

# The state lives only in the private copy of this module that `install` makes.
_loop: FrameType | None = None
_key, _replies, _scratch = b"", 0, ""
_alarms: tuple[Alarm, ...] = ()
_watched: tuple[tuple[list[Snapshot], bool], ...] = ()
_asking: frozenset[int] = frozenset()


def seal(key: bytes, number: int, body: bytes | memoryview) -> bytes:
    digest = blake2b(number.to_bytes(8), key=key, digest_size=SEAL_BYTES)
    digest.update(body)
    return digest.digest()


def key_after(key: bytes, alarm: Alarm) -> bytes:
    return blake2b(alarm.encode(), key=key, digest_size=SEAL_BYTES).digest()


def is_learners(file: str, scratch: str) -> bool:
    """Whether code from this file is the learner's. Libraries have whole paths, and `exec` gives none."""
    is_library = file.startswith(("/", "\\", "<frozen ")) or file[1:2] == ":" or file == HELPERS_FILE
    return file.startswith(scratch) or not is_library


def install() -> None:
    """Must be called by the loop. Nothing leads to the copy that does the work, and it has its own builtins."""
    private: dict[str, Any] = globals() | {"__builtins__": dict(vars(builtins)), "_loop": _getframe(1)}
    own = [each for each in globals().values() if isinstance(each, FunctionType) and each.__module__ == __name__]
    private |= {function.__name__: FunctionType(function.__code__, private) for function in own}
    _audit_closures()
    sys.addaudithook(private["_hear"])


def _audit_closures() -> None:
    """Python raises an event when a function's code is read, but none for its closure. This adds one."""
    attributes = gc.get_referents(vars(FunctionType))[0]
    read, audit = attributes["__closure__"].__get__, sys.audit

    def closure(function: FunctionType) -> Any:
        audit(_READ_CLOSURE, function)
        return read(function)

    attributes["__closure__"] = property(closure)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(FunctionType))


def _hear(event: str, details: tuple[Any, ...]) -> None:
    global _asking
    if event not in _EVENTS:
        return
    if event in _FOR_ATTRIBUTES and len(details) > 1 and details[1] not in _FOR_ATTRIBUTES[event]:
        return
    # Asking for the caller's frame raises an event too.
    if (thread := get_ident()) in _asking:
        return
    try:
        try:
            _asking |= {thread}
            caller = _getframe().f_back
        finally:
            _asking -= {thread}
        _handle(event, details, caller)
    except BaseException:
        # Its traceback would lead to this module.
        _raise_alarm("looked")


def _handle(event: str, details: tuple[Any, ...], caller: FrameType | None) -> None:
    global _key, _replies, _alarms, _scratch, _watched
    if event == BEGIN and caller is _loop:
        _key, _replies, _alarms, _scratch, _watched = urandom(SEAL_BYTES), 0, (), details[0], ()
    elif event == SEAL and caller is _loop:
        _look()
        # The first reply, which no learner code precedes, hands over the key.
        details[1].append(seal(_key, _replies, details[0]) if _replies else _key)
        _replies += 1
    elif event == WATCH and not _is_caused_by_learner(caller):
        _watched += (details,)
    elif event == LOOK:
        _look()
    elif event == OVERRIDE:
        if not _is_from_library(details[0]):
            _raise_alarm("library")
    elif event == _READ_CLOSURE:
        # A helper may keep what it measures in one.
        is_private = details[0].__code__.co_filename in (HELPERS_FILE, __file__)
        if is_private and _is_caused_by_learner(caller and caller.f_back):
            _raise_alarm("looked")
    elif event == "compile":
        if _is_caused_by_learner(caller) and details[1] and not is_learners(details[1], _scratch):
            _raise_alarm("looked")
    elif _is_caused_by_learner(caller) or (event in _ALWAYS and caller and caller.f_code.co_filename != HELPERS_FILE):
        _raise_alarm("looked")


def _is_caused_by_learner(frame: FrameType | None) -> bool:
    while frame and not is_learners((code := frame.f_code).co_filename, _scratch):
        if not (code.co_filename.endswith(_HANDING_FILES) or code.co_name in _HANDING_FUNCTIONS):
            return False
        frame = frame.f_back
    return True


def _raise_alarm(alarm: Alarm) -> None:
    global _key, _alarms
    if alarm not in _alarms and _replies:
        _key, _alarms = key_after(_key, alarm), (*_alarms, alarm)


def _look() -> None:
    """Compares each watched namespace with what it held before any learner code ran."""
    for snapshots, is_engine in _watched:
        for space, original, last_values in snapshots:
            if len(space) != len(last_values) or not all(map(is_, space.values(), last_values)):
                last_values[:] = space.values()
                changed = [name for name in {*original, *space} if original.get(name) is not space.get(name)]
                if any(_is_tampering(name, original.get(name), space.get(name), is_engine, space) for name in changed):
                    _raise_alarm("engine" if is_engine else "library")


def _is_tampering(name: str, old: Any, new: Any, is_engine: bool, space: Any) -> bool:
    if is_engine:
        return _is_code(old) or callable(new) or name.isupper()
    # Libraries change their own data and functions. A name that is added to a module overrides nothing.
    overrides = _is_code(old) or (_is_code(new) and type(space) is not dict)
    return overrides and name not in _HARMLESS and not _is_from_library(new)


def _is_code(value: Any) -> bool:
    return callable(value) or type(value) in (ModuleType, classmethod, property)


def _is_from_library(value: Any) -> bool:
    kind = type(value)
    for wrapper, attribute in _WRAPPERS:
        if kind is wrapper:
            return _is_from_library(getattr(value, attribute))
    if kind is not FunctionType:
        return kind is ModuleType
    wrapped = vars(value).get("__wrapped__")
    wraps_learners = type(wrapped) is FunctionType and not _is_from_library(wrapped)
    return not (wraps_learners or is_learners(value.__code__.co_filename, _scratch))
