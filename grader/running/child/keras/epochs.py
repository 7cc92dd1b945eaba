"""Traces a model's own `train_step` or `test_step`, and runs it over a whole epoch of arrays or of a dataset."""

import math
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from grader.running.child.keras import internals
from grader.running.child.keras.methods import overridden

# Runs a graph's ops one after another, with no scheduling.
_in_fixed_order = partial(tf.experimental.function_executor_type, "SINGLE_THREADED_EXECUTOR")
_NEVER_WAITS = re.compile("Variable|^Resource|Random|^Assert$")
_LOOP = "tensorgrade_epoch"
Epoch = Callable[[], Any]  # gives the metrics


@dataclass
class Arrays:
    """The whole epoch is one graph call."""

    pair: tuple[Any, Any]
    batch_size: int
    shuffle: bool

    @property
    def steps(self) -> int:
        return math.ceil(len(self.pair[0]) / self.batch_size)

    @property
    def _specs(self) -> tuple[Any, ...]:
        return tuple(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in self.pair)

    @property
    def _is_even(self) -> bool:
        """As in Keras, the graph then knows the size of a batch, which spares it many ops."""
        return len(self.pair[0]) % self.batch_size == 0

    def epoch_of(self, model: Any, phase: str) -> Epoch:
        loop = _kept(model, phase, (self._specs, self.batch_size, self._is_even), lambda: self._trace(model, phase))
        shuffler, rows = np.random.default_rng(), np.arange(len(self.pair[0]), dtype=np.int32)
        return lambda: loop(tf.constant(shuffler.permutation(rows) if self.shuffle else rows), *self.pair)

    def _trace(self, model: Any, phase: str, fixed_order: bool = True) -> Callable[..., Any]:
        def loop(order: Any, x: Any, y: Any) -> Any:
            nonlocal fixed_order

            def batch(start: Any) -> tuple[Any]:
                nonlocal fixed_order
                stop = start + self.batch_size
                rows = tf.strided_slice(order, start, stop)
                rows.set_shape([self.batch_size if self._is_even else None])
                _step(model, phase, *(tf.raw_ops.Gather(params=part, indices=rows) for part in (x, y)))
                if fixed_order := fixed_order and _is_flat():
                    # The loop's own op is made next, and must know which executor it is for.
                    executor.enter_context(_in_fixed_order())
                return (stop,)

            first, count = tf.constant([0]), tf.shape(order)
            with ExitStack() as executor:
                tf.while_loop(lambda start: start < count, batch, (first,), parallel_iterations=1, name=_LOOP)
            metrics = model.get_metrics_result()
            fixed_order = fixed_order and _is_flat()
            return metrics

        if phase == "train":
            _build(model, *(part[: self.batch_size] for part in self.pair))
        traced = _trace(loop, tf.TensorSpec((None,), tf.int32), *self._specs)

        def run_in_fixed_order(*tensors: Any) -> Any:
            try:
                with _in_fixed_order():
                    return traced(*tensors)
            except tf.errors.OpError:
                # Only the usual executor tells which op failed, and so the learner's line.
                self._trace(model, phase, fixed_order=False)(*tensors)
                raise

        return run_in_fixed_order if fixed_order else traced


@dataclass
class Batches:
    """Each batch is one graph call."""

    dataset: Any
    steps: int

    def epoch_of(self, model: Any, phase: str) -> Epoch:
        step = _kept(model, phase, self.dataset.element_spec, lambda: self._trace(model, phase))

        def epoch() -> Any:
            for batch in self.dataset:
                step(*batch)
            return model.get_metrics_result()

        return epoch

    def _trace(self, model: Any, phase: str) -> Callable[..., Any]:
        if phase == "train":
            _build(model, *next(iter(self.dataset)))
        return _trace(lambda x, y: _step(model, phase, x, y), *self.dataset.element_spec)


Data = Arrays | Batches


def _kept(model: Any, phase: str, key: Any, trace: Callable[[], Callable[..., Any]]) -> Any:
    """Traces are kept on Keras' own function, so that `compile` discards both together."""
    getattr(model, f"make_{phase}_function")()
    traces = vars(getattr(model, f"{phase}_function")).setdefault("traces", {})
    if key not in traces:
        traces[key] = trace()
    return traces[key]


def _trace(function: Callable[..., Any], *specs: Any) -> Callable[..., Any]:
    with internals.sharing_stack_traces():
        return internals.unchecked(tf.function(function, autograph=False).get_concrete_function(*specs))


def _step(model: Any, phase: str, x: Any, y: Any) -> None:
    """The metrics are updated at each step, but read only at the end of the epoch."""
    with overridden(model, get_metrics_result=dict):
        getattr(model, f"{phase}_step")((x, y))


def _is_flat() -> bool:
    """Whether the graph being traced can run in a fixed order. An op that waits for another graph could deadlock."""
    operations = [each for each in tf.compat.v1.get_default_graph().get_operations() if each.name != _LOOP]
    return all(map(_runs_alone, {each.type: each.op_def for each in operations}.values()))


def _runs_alone(kind: Any) -> bool:
    calls_out = "PyFunc" in kind.name or any("func" in attribute.type for attribute in kind.attr)
    return not calls_out and (not kind.is_stateful or bool(_NEVER_WAITS.search(kind.name)))


def _build(model: Any, x: Any, y: Any) -> None:
    """Variables cannot be created inside a graph loop."""
    with overridden(model, get_metrics_result=dict):
        model.compute_metrics(x, y, model(x))
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_weights)
