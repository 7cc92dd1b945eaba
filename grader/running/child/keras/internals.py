"""Every use of TensorFlow's and Keras' private names. Each only saves time, and tests/test_fast_paths.py covers it."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np
from keras.src.trainers.data_adapters.data_adapter import DataAdapter
from tensorflow.python import pywrap_tfe
from tensorflow.python.autograph.pyct import inspect_utils
from tensorflow.python.framework import kernels
from tensorflow.python.util import tf_stack

from grader.running.child.keras.methods import overridden
from grader.running.child.tracebacks import FILE_NAME

_LIBRARY = "libtensorflow_cc.so.2"
_REGISTER_XLA_KERNELS = "_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv"


def warm_up() -> None:
    """Does what TensorFlow does once in each process, but without a context, so no thread starts and no op runs."""
    for step in WARM_UP_STEPS:
        with suppress(OSError, AttributeError):
            step()


def _register_xla_kernels() -> None:
    ctypes.CDLL(_LIBRARY)[_REGISTER_XLA_KERNELS]()


def _index_kernels() -> None:
    kernels.get_registered_kernels_for_op("NoOp")


def _generate_matmul_code() -> None:
    multiply, size, one = ctypes.CDLL(_LIBRARY).dnnl_sgemm, ctypes.c_int64(32), ctypes.c_float(1)
    a, b, product = (np.zeros((32, 32), np.float32).ctypes for _ in range(3))
    multiply(ord("N"), ord("N"), size, size, size, one, a, size, b, size, one, product, size)


WARM_UP_STEPS = (_register_xla_kernels, _index_kernels, _generate_matmul_code)


def run_eager_ops_directly() -> None:
    """TensorFlow otherwise wraps each kind of eager op in a graph function, which only pays across devices."""
    with suppress(AttributeError):
        set_wrapping = pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction
        pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction = lambda options, _: set_wrapping(options, False)


def sharing_stack_traces() -> AbstractContextManager[None]:
    """Traced ops record their stacks so that an error can name the learner's line. Keras' own ops can share one."""
    extract, entrance, shared = tf_stack.extract_stack, sys._getframe(1), tf_stack.extract_stack()

    def extract_stack(stacklevel: int = 1) -> Any:
        frame: Any = sys._getframe()
        while frame and frame is not entrance:
            if frame.f_code.co_filename.endswith(FILE_NAME):
                return extract(stacklevel + 1)
            frame = frame.f_back
        return shared

    return overridden(tf_stack, extract_stack=extract_stack)


def trust_source_files() -> None:
    """For each function that it converts, AutoGraph otherwise searches all modules for one that IPython has changed."""
    inspect_utils._fix_linecache_record = lambda _: None


def unchecked(function: Any) -> Callable[..., Any]:
    """A concrete function that takes its tensors as they come, without matching them to its signature."""
    return lambda *tensors: function._call_flat(list(tensors), function.captured_inputs)


class SingleBatch(DataAdapter):  # type: ignore[misc]
    """Data that Keras' `fit` takes without `tf.data`. The model's step function is handed `iter([batch])`."""

    num_batches = 1

    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def get_tf_dataset(self) -> list[Any]:
        return [self._batch]


def trust_logs() -> dict[str, Any]:
    """Replacements for a model's methods, with which Keras does not compute an epoch's metrics a second time."""
    return {"_get_metrics_result_or_logs": lambda logs: logs}


def intercept_updates(kind: Any, update: Callable[..., bool]) -> None:
    """`update(optimizer, gradients, weights, rate)` runs after clipping and weight decay. False leaves it to Keras."""
    keras_update = kind._backend_update_step

    def update_step(optimizer: Any, *arguments: Any) -> None:
        if not update(optimizer, *arguments):
            keras_update(optimizer, *arguments)

    kind._backend_update_step = update_step


def slot(optimizer: Any, name: str, weight: Any) -> Any:
    """The handle of the variable that the optimiser keeps for this weight, in its list of this name."""
    return getattr(optimizer, name)[optimizer._get_variable_index(weight)].value.handle
