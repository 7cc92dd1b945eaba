"""What a model is made of: the layers that its inputs pass through, and its number of parameters."""

from collections.abc import Sequence
from typing import Any

import msgspec

from grader.checking.assertions.inputs import keras_inputs
from grader.checking.assertions.models import model_facts
from grader.checking.assertions.probing import probe_data
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.errors import GraderFault

Kind = str | tuple[str, ...]  # the name of a layer's class or of an activation, or several of which any will do
_ROWS, _MAX_SHOWN = 2, 20
_LAYER_LINES = r"Sequential\(|def call\(|Model\("


class _Step(msgspec.Struct):
    title: str
    kinds: list[str]  # of those asked about
    reaches_output: bool


class _Route(msgspec.Struct):
    steps: list[_Step]
    created: list[str]
    unknown: list[str]


def assert_layers(model: Any, inputs: Any, *kinds: Kind, without: Kind | Sequence[str] = ()) -> None:
    """Layers of these `kinds` must run in this order, with any others between, and none of the kinds in `without`."""
    model_facts(model)
    wanted, forbidden = [_names(kind) for kind in kinds], _names(without)
    asked = sorted({name for names in (*wanted, forbidden) for name in names})
    route = probe_data(_Route, "keras.layers.route", session_of(model), model, keras_inputs(inputs)[:_ROWS], asked)
    # A misspelt kind that is required shows when the reference fails, but a forbidden one would go unnoticed.
    if unknown := [name for name in forbidden if name in route.unknown]:
        raise GraderFault(f"`assert_layers` forbids {unknown[0]!r}, which is no layer or activation of Keras.")
    used = [step for step in route.steps if step.reaches_output]
    titles = [step.title[:40] for step in used[:_MAX_SHOWN]] + ["..."] * (len(used) > _MAX_SHOWN)
    seen = f"Your model runs {', '.join(titles) or 'no layers'}."
    if found := next((name for name in forbidden if _count(used, [name])), None):
        why, step = "The model has a kind of layer that this exercise rules out.", "Build it without that layer."
        raise Failure("forbidden-layer", why, step, seen=seen, expected=f"It should not use {found}.", near=found)
    remaining = iter(used)
    if not all(any(_count([step], names) for step in remaining) for names in wanted):
        failure = _explain(route, used, wanted)
        needed = ", then ".join(" or ".join(names) for names in wanted)
        failure.seen, failure.expected = f"{seen} {failure.seen}".rstrip(), f"It needs {needed}."
        raise failure


def assert_parameters(model: Any, inputs: Any, *, at_most: int) -> int:
    """The total that `model.summary()` shows must be within the budget. Gives that total."""
    model_facts(model)
    # A model has no weights until it has seen an input.
    session_of(model).probe("keras.models.predict", model, keras_inputs(inputs)[:_ROWS])
    if (count := model_facts(model).parameters) > at_most:
        raise Failure(
            "too-many-parameters",
            "The model has more parameters than the exercise allows.",
            "`model.summary()` shows which layer has the most. Give it fewer units or filters, or a smaller input.",
            seen=f"Your model has {count:,} parameters.",
            expected=f"It may have at most {at_most:,}.",
            near=r"Dense\(|Conv\dD\(",
            evidence=count,
        )
    return count


def _explain(route: _Route, used: list[_Step], wanted: list[list[str]]) -> Failure:
    names = next((names for names in wanted if _count(used, names) < wanted.count(names)), None)
    if names is None:
        why = "The model has the layers that it needs, but they run in another order."
        return Failure("layers-out-of-order", why, "Put them in the order that the task gives.", near=_LAYER_LINES)
    kind, count, near = " or ".join(names), _count(used, names), "|".join([*names, _LAYER_LINES])
    if _count(route.steps, names) > count:
        why = "A layer runs, but its result is thrown away, so it has no effect on the model's output."
        step = "Pass each layer's result on to the next, as in `x = layer(x)`."
        return Failure("layer-result-unused", why, step, seen=f"The result of a {kind} is not used.", near=near)
    if sum(name in names for name in route.created) > count:
        why = "A layer is created, but the inputs never pass through it."
        step = "Call it in the model's `call` method, as in `x = self.layer(x)`."
        return Failure("layer-not-called", why, step, seen=f"A {kind} is never called.", near=near)
    seen = f"It has {count} of the {wanted.count(names)} {kind} layers." if count else f"It has no {kind}."
    step = "Compare `model.summary()` with the layers that the task lists."
    return Failure("layer-missing", "A layer that the task asks for is missing.", step, seen=seen, near=_LAYER_LINES)


def _names(kind: Kind | Sequence[str]) -> list[str]:
    return [kind] if isinstance(kind, str) else list(kind)


def _count(steps: list[_Step], names: list[str]) -> int:
    return sum(any(name in step.kinds for name in names) for step in steps)
