"""Traces a model's own `train_step` or `test_step`, and runs it over a whole epoch of arrays or of a dataset."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import tensorflow as tf

from grader.running.child.keras import internals, shortcuts, weights
from grader.running.child.keras.methods import overridden
from grader.running.child.keras.shortcuts import Shortcut

# Runs a graph's ops one after another, with no scheduling.
_in_fixed_order = partial(tf.experimental.function_executor_type, "SINGLE_THREADED_EXECUTOR")
_NEVER_WAITS = re.compile("Variable|^Resource|Random|^Assert$")
_LOOP = "tensorgrade_epoch"
Epoch = Callable[[Any], Any]  # takes the iterator that Keras made for the epoch, and gives the metrics


class _Pass:
    """One pass over arrays. A traced epoch reads only its order, and Keras' own step function takes its batches."""

    def __init__(self, arrays: "Arrays", orders: Iterator[Any]) -> None:
        self._arrays, self._orders, self._start = arrays, orders, 0

    @cached_property
    def order(self) -> Any:
        return tf.cast(next(self._orders), tf.int32)

    def __iter__(self) -> "_Pass":
        return self

    def __next__(self) -> tuple[Any, ...]:
        rows = self.order[self._start : self._start + self._arrays.batch_size]
        if not len(rows):
            raise StopIteration
        self._start += len(rows)
        return tuple(tf.gather(part, rows) for part in self._arrays.pair)


@dataclass
class Arrays:
    """The whole epoch is one graph call."""

    pair: tuple[Any, Any]
    batch_size: int
    shuffle: bool

    def for_keras(self) -> Any:
        return internals.Adapted(self, self.steps)

    def __iter__(self) -> _Pass:
        return _Pass(self, iter(self._orders))

    @cached_property
    def _orders(self) -> Any:
        """Each iteration gives the row numbers for one epoch, in Keras' own order."""
        count = len(self.pair[0])
        if not self.shuffle:
            return [tf.range(count)]
        if shortcuts.is_on(Shortcut.KNOWN_ORDER):
            # Keras 3.16 shuffles so for every epoch. Asking it would mean building a dataset.
            return [tf.random.experimental.stateless_shuffle(tf.range(count), seed=tf.constant([0, 0]))]
        return internals.shuffled_rows(count)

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

    def peek(self, batches: Any) -> tuple[Any, Any]:
        """A batch to build the model on, and the epoch's batches, all still to come."""
        return tuple(part[: self.batch_size] for part in self.pair), batches

    def epoch_of(self, model: Any, phase: str, sample: Any) -> Epoch:
        key = self._specs, self.batch_size, self._is_even
        loop = _kept(model, phase, sample, key, lambda: self._trace(model, phase))
        return lambda batches: loop(batches.order, *self.pair)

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

    def for_keras(self) -> Any:
        """Keras makes the iterators, so a dataset that shuffles goes through the same orders as ever."""
        return self.dataset

    def peek(self, batches: Any) -> tuple[Any, Any]:
        first = next(batches)
        return first, chain([first], batches)

    def epoch_of(self, model: Any, phase: str, sample: Any) -> Epoch:
        specs = self.dataset.element_spec
        step = _kept(model, phase, sample, specs, lambda: _trace(lambda x, y: _step(model, phase, x, y), *specs))

        def epoch(batches: Any) -> Any:
            for batch in islice(batches, self.steps):
                step(*batch)
            return model.get_metrics_result()

        return epoch


Data = Arrays | Batches


def _kept(model: Any, phase: str, sample: Any, key: Any, trace: Callable[[], Callable[..., Any]]) -> Any:
    """Traces are kept on Keras' own function, so that `compile` discards both together."""
    traces = vars(getattr(model, f"{phase}_function")).setdefault("traces", {})
    if key not in traces:
        if phase == "train":
            _build(model, *sample)
        traces[key] = trace()
    return traces[key]


def _trace(function: Callable[..., Any], *specs: Any) -> Callable[..., Any]:
    with internals.sharing_stack_traces():
        traced = tf.function(function, autograph=False).get_concrete_function(*specs)
    return internals.unchecked(traced)  # type: ignore[no-any-return]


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
    """Variables cannot be created inside a graph loop. The call that creates them must leave no other trace."""
    state = [*model.non_trainable_variables, *model.metrics_variables]
    with weights.restored(state), overridden(model, get_metrics_result=dict):
        model.compute_metrics(x, y, model(x))
        model.reset_metrics()
    if model.trainable_weights and not model.optimizer.built:
        model.optimizer.build(model.trainable_weights)
