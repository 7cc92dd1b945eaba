"""Runs Keras' own `fit` so that the first step of each epoch does the work of all of them.

The model's step function is replaced only from the start of a step until its call, so no callback sees the replacement.
Once a callback has compiled again, or if tracing fails, the steps go to Keras' function one by one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from grader.running.child.keras import internals, shortcuts
from grader.running.child.keras.epochs import Data
from grader.running.child.keras.methods import is_stock, overridden

_STOP_FLAGS = {"train": "stop_training", "test": "stop_evaluating"}


class _Phase:
    """The steps of training, or of validation."""

    def __init__(self, model: Any, name: str, data: Data) -> None:
        getattr(model, f"make_{name}_function")()
        self._model, self._name, self._data, self._attribute = model, name, data, f"{name}_function"
        self._function = getattr(model, self._attribute)
        if not is_stock(model, self._attribute):
            raise TypeError("the step function is the learner's own")
        self._logs: Any = None
        self._tracing_error: Exception | None = None
        self.has_run = False
        self.keras_error: Exception | None = None  # what Keras' own step raised, just as our tracing had

    @property
    def is_as_planned(self) -> bool:
        return getattr(self._model, self._attribute) is self._function

    def before_step(self, number: int) -> None:
        if number == 0:
            self._logs = None
            # Told to stop, Keras still takes one step.
            if self.is_as_planned and not self._tracing_error and not getattr(self._model, _STOP_FLAGS[self._name]):
                vars(self._model)[self._attribute] = partial(self._once, self._whole_epoch)
        elif self._logs is not None:
            vars(self._model)[self._attribute] = partial(self._once, lambda _: self._logs)

    def _once(self, step: Callable[[Any], Any], batches: Any) -> Any:
        vars(self._model)[self._attribute] = self._function
        return step(batches)

    def _whole_epoch(self, batches: Any) -> Any:
        sample, batches = self._data.peek(batches)
        try:
            epoch = self._data.epoch_of(self._model, self._name, sample)
        except Exception as error:
            self._tracing_error = error
        else:
            shortcuts.take()
            self._logs, self.has_run = epoch(batches), True
            return self._logs
        try:
            return self._function(batches)
        except Exception as error:
            self.keras_error = error if type(error) is type(self._tracing_error) else None
            raise


class _Callbacks(keras.callbacks.CallbackList):  # type: ignore[misc]
    """None of the callbacks in it looks at batches, so they are not told of them."""

    phases: dict[str, _Phase]

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.phases["train"].before_step(batch)

    def on_test_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.phases["test"].before_step(batch)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        pass

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        pass


class FastFit:
    def __init__(self, model: Any, options: dict[str, Any], training: Data, validation: Data | None) -> None:
        self._model, self._steps = model, training.steps
        self._phases = {"train": _Phase(model, "train", training)}
        self._options = options | {"x": training.for_keras(), "y": None, "batch_size": None, "validation_split": 0.0}
        if validation:
            self._phases["test"] = _Phase(model, "test", validation)
            self._options["validation_data"] = validation.for_keras()
        self._quick_reset: Callable[[], None] | None = None

    def run(self, keras_fit: Callable[..., Any]) -> Any:
        try:
            with overridden(self._model, reset_metrics=self._reset_metrics, **internals.trust_logs()):
                history = keras_fit(self._model, **self._options | {"callbacks": self._callbacks()})
        except BaseException as error:
            if not any(error is phase.keras_error for phase in self._phases.values()):
                shortcuts.take()
            raise
        shortcuts.take()
        return history

    def _callbacks(self) -> _Callbacks:
        """The list that `fit` would make."""
        given, verbose = self._options["callbacks"], self._options["verbose"]
        params = {"verbose": verbose, "epochs": self._options["epochs"], "steps": self._steps}
        callbacks = _Callbacks(given, add_history=True, add_progbar=verbose != 0, model=self._model, **params)
        callbacks.phases = self._phases
        return callbacks

    def _reset_metrics(self) -> None:
        """The first epoch builds the metrics, and compiling again replaces them."""
        training = self._phases["train"]
        if training.has_run and training.is_as_planned:
            self._quick_reset = self._quick_reset or _quick_reset(self._model)
            self._quick_reset()
        else:
            type(self._model).reset_metrics(self._model)


def _quick_reset(model: Any) -> Callable[[], None]:
    """Each of Keras' own metrics is reset by setting its variables to 0."""
    metrics = [each for metric in model.metrics for each in (metric, *getattr(metric, "metrics", ()))]
    if not all(is_stock(metric, "__init__", "reset_state") for metric in metrics):
        return partial(type(model).reset_metrics, model)
    variables = [variable.value for metric in model.metrics for variable in metric.variables]
    zeros = [(variable.handle, tf.zeros(variable.shape, variable.dtype)) for variable in variables]

    def reset_metrics() -> None:
        for handle, zero in zeros:
            tf.raw_ops.AssignVariableOp(resource=handle, value=zero)

    return reset_metrics
