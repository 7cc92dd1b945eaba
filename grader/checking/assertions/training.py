"""Verdicts on training: a threshold from the reference's own runs, and further seeds before a low score counts."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from weakref import WeakKeyDictionary

import numpy as np

from grader.checking.assertions.behaviour import known_outputs, read_output
from grader.checking.assertions.illustrations import illustrate_classifier
from grader.checking.assertions.models import model_facts
from grader.checking.assertions.probing import probe_array
from grader.checking.diagnosis.scores import SpoiltLabels, Training, explain_low_score
from grader.checking.failures import Failure
from grader.checking.reference import Reference, measure
from grader.checking.session import Handle, Learner, once, once_key, session_of
from grader.checking.verdict import Score

REFERENCE_RUNS = 3
_NEAR = 0.1
Trainer = Callable[[Learner], Handle]
Scorer = Callable[[Handle], float]
_predictions: WeakKeyDictionary[Handle, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def fit(model: Handle, inputs: np.ndarray, labels: np.ndarray, *, epochs: int, batch_size: int = 32) -> None:
    session_of(model).probe("keras.models.fit", model, inputs, labels, epochs, batch_size)


def predict(model: Handle, inputs: np.ndarray) -> np.ndarray:
    """One row of outputs for each input."""
    outputs = probe_array("keras.models.predict", session_of(model), model, inputs)
    if outputs.shape[:1] != (len(inputs),) or not outputs.size:
        raise Failure("output-shape", "The model should give one row of numbers for each example.")
    return outputs.reshape(len(inputs), -1)


def probabilities(model: Handle, inputs: np.ndarray) -> np.ndarray:
    """A classifier's probability for each class, whether it gives logits or probabilities, from one unit or several."""
    outputs = predict(model, inputs).astype(float)
    output = known_outputs.get(model) or read_output(model, inputs, thorough=True)
    is_logits = output.kind == "logits"
    if outputs.shape[1] == 1:
        outputs = np.hstack([np.zeros_like(outputs) if is_logits else 1 - outputs, outputs])
    if not is_logits:
        return outputs
    with np.errstate(invalid="ignore"):
        powers = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def assert_accurate(
    learner: Learner,
    reference: Reference,
    train: Trainer,
    inputs: np.ndarray,
    labels: np.ndarray,
    *,
    slack: float,
    tries: int = 4,
    tries_if_near: int = 0,
    class_names: Sequence[str] | None = None,
) -> None:
    """`assert_learns` with accuracy as the score. The labels never leave this process."""

    def accuracy(model: Handle) -> float:
        def classify(examples: np.ndarray) -> np.ndarray:
            return np.asarray(probabilities(model, examples).argmax(axis=1))

        session_of(model).remarks.illustrate = lambda: illustrate_classifier(classify, inputs, labels, class_names)
        # Checks that pass the very same array share the predictions.
        if model not in _predictions or _predictions[model][0] is not inputs:
            _predictions[model] = inputs, probabilities(model, inputs)
        chances = _predictions[model][1]
        return float(np.mean(chances.argmax(axis=1) == labels) if np.isfinite(chances).all() else np.nan)

    assert_learns(
        learner, reference, train, accuracy, slack=slack, tries=tries, tries_if_near=tries_if_near, name="accuracy"
    )


def assert_learns(
    learner: Learner,
    reference: Reference,
    train: Trainer,
    score: Scorer,
    *,
    slack: float,
    tries: int,
    name: str,
    tries_if_near: int = 0,
) -> None:
    """Passes once a model from `train` scores at least the reference's mean less `slack`. The best score is 1.

    A model that has come near it in its `tries` may only be unlucky, and gets up to `tries_if_near` in all.
    """

    def reference_scores(solution: Learner) -> list[float]:
        return [score(model) for model in _models(solution, train, REFERENCE_RUNS)]

    threshold = float(np.mean(measure(reference, reference_scores))) - slack
    session = session_of(learner)
    values = []
    with closing(_models(learner, train, max(tries, tries_if_near))) as models:
        for model in models:
            values.append(score(model))
            highest = max(filter(np.isfinite, values), default=0.0)
            best = Score(name, highest, threshold, len(session.tries.made_of(once_key(train))))
            session.remarks.score = best
            if best.is_enough and np.isfinite(values[-1]):
                return
            if len(values) == 1 or values[-1] == highest:
                facts = model_facts(model)
                training = Training(session.tries.fits, session.last_call.arguments, facts.rescales, facts.normalises)
                explanation = explain_low_score(values[-1], training)
            # A regression may well scale its targets, so only a model of several classes can be beyond luck.
            has_classes = model in known_outputs and known_outputs[model].units > 1
            if isinstance(explanation, SpoiltLabels) and has_classes and highest < threshold / 2:
                break
            if len(values) >= tries and highest < threshold - _NEAR:
                break
    runs = f"The best of {best.tries} training runs" if best.tries > 1 else "Your model"
    explanation.seen = f"{runs} scored {best.value:.1%} for {name}."
    explanation.expected = f"It needs {threshold:.1%}."
    raise explanation


def _models(learner: Learner, train: Trainer, count: int) -> Generator[Handle, None, None]:
    tries = session_of(learner).tries
    # The last model that was trained comes first: it is the one that passed the check before, if any did.
    made = tries.made_of(once_key(train))
    for number in sorted(range(count), key=lambda n: -n if n in made else n):
        with tries.running(number):
            yield once(learner, train)
