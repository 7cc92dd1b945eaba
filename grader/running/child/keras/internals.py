"""Every use of TensorFlow's and Keras' private names. Each only saves time, and is left out where a name has moved."""

import ctypes
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import numpy as np

from grader.running.child.keras import private_names as names
from grader.running.child.keras import shortcuts
from grader.running.child.keras.methods import overridden
from grader.running.child.keras.shortcuts import Shortcut
from grader.running.child.tracebacks import MODULE_NAME

_LIBRARY = "libtensorflow_cc.so.2"
_REGISTER_XLA_KERNELS = "_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv"


def available() -> list[Shortcut]:
    """The shortcuts whose private names are all in place."""
    return [each for each in Shortcut if all(map(names.find, names.NEEDED.get(each, ())))]


def warm_up() -> None:
    """Does what TensorFlow does once in each process, but without a context, so no thread starts and no op runs."""
    for step in WARM_UP_STEPS if shortcuts.is_on(Shortcut.WARM_UP) else ():
        with suppress(Exception):
            step()


def _register_xla_kernels() -> None:
    ctypes.CDLL(_LIBRARY)[_REGISTER_XLA_KERNELS]()


def _index_kernels() -> None:
    names.find(names.KERNELS_FOR_OP)("NoOp")


def _generate_matmul_code() -> None:
    multiply, size, one = ctypes.CDLL(_LIBRARY).dnnl_sgemm, ctypes.c_int64(32), ctypes.c_float(1)
    a, b, product = (np.zeros((32, 32), np.float32).ctypes for _ in range(3))
    multiply(ord("N"), ord("N"), size, size, size, one, a, size, b, size, one, product, size)


WARM_UP_STEPS = (_register_xla_kernels, _index_kernels, _generate_matmul_code)


def run_eager_ops_directly() -> None:
    """TensorFlow otherwise wraps each kind of eager op in a graph function, which only pays across devices."""
    _replace(Shortcut.DIRECT_OPS, names.SET_WRAPPING, lambda usual, options, _: usual(options, False))


def trust_source_files() -> None:
    """For each function that it converts, AutoGraph otherwise searches all modules for one that IPython has changed."""
    _replace(Shortcut.TRUSTED_SOURCES, names.FIX_LINECACHE, lambda usual, _: None)


def convert_unwatched() -> None:
    """AutoGraph's rewriting of a function runs none of it, and the watch on by-hand answers would double its time."""

    def unwatched(usual: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        watch = sys.getprofile()
        sys.setprofile(None)
        try:
            return usual(*arguments, **keywords)
        finally:
            sys.setprofile(watch)

    _replace(Shortcut.UNWATCHED_CONVERSION, names.CONVERT, unwatched)


def _replace(shortcut: Shortcut, name: str, quick: Callable[..., Any]) -> None:
    """While the shortcut is on, `quick` is called instead, with the usual function as its first argument."""
    usual = names.find(name)

    def either(*arguments: Any, **keywords: Any) -> Any:
        return quick(usual, *arguments, **keywords) if shortcuts.is_on(shortcut) else usual(*arguments, **keywords)

    if usual:
        setattr(*names.home_of(name), either)


def sharing_stack_traces() -> AbstractContextManager[None]:
    """Traced ops record their stacks so that an error can name the learner's line. Keras' own ops can share one."""
    if not shortcuts.is_on(Shortcut.SHARED_STACKS):
        return nullcontext()
    module, attribute = names.home_of(names.EXTRACT_STACK)
    extract = getattr(module, attribute)
    entrance, shared = sys._getframe(1), extract()

    def extract_stack(stacklevel: int = 1) -> Any:
        frame: Any = sys._getframe()
        while frame and frame is not entrance:
            if frame.f_globals.get("__name__") == MODULE_NAME:
                return extract(stacklevel + 1)
            frame = frame.f_back
        return shared

    return overridden(module, **{attribute: extract_stack})


def unchecked(function: Any) -> Any:
    """A concrete function that takes its tensors as they come, without matching them to its signature."""
    if not shortcuts.is_on(Shortcut.UNCHECKED_CALLS):
        return function
    return lambda *tensors: function._call_flat(list(tensors), function.captured_inputs)


class Adapted(names.find(names.DATA_ADAPTER) or object):  # type: ignore[misc]
    """Data that Keras' `fit` takes without `tf.data`. The model's step function is handed `iter(batches)`."""

    num_batches = 0

    def __init__(self, batches: Iterable[Any], steps: int) -> None:
        self._batches, self.num_batches = batches, steps

    def get_tf_dataset(self) -> Iterable[Any]:
        return self._batches


def shuffled_rows(count: int) -> Any:
    """A dataset whose one element is the row numbers, in the order in which Keras would train on them."""
    return names.find(names.ARRAY_ADAPTER)(np.arange(count), batch_size=count, shuffle=True).get_tf_dataset()


def trust_logs() -> dict[str, Any]:
    """Replacements for a model's methods, with which Keras does not compute an epoch's metrics a second time."""
    return {"_get_metrics_result_or_logs": lambda logs: logs}


def intercept_updates(kind: Any, update: Callable[..., bool]) -> None:
    """`update(optimizer, gradients, weights, rate)` runs after clipping and weight decay. False leaves it to Keras."""
    if not names.find(names.UPDATE_STEP):
        return
    keras_update = kind._backend_update_step

    def update_step(optimizer: Any, *arguments: Any, **keywords: Any) -> None:
        if not (shortcuts.is_on(Shortcut.FUSED_UPDATES) and update(optimizer, *arguments, **keywords)):
            keras_update(optimizer, *arguments, **keywords)

    kind._backend_update_step = update_step


def slot(optimizer: Any, name: str, weight: Any) -> Any:
    """The handle of the variable that the optimiser keeps for this weight, in its list of this name."""
    return getattr(optimizer, name)[optimizer._get_variable_index(weight)].value.handle
