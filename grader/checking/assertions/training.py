"""Verdicts on training: a threshold from the reference's own runs, and further seeds before a low score counts."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from grader.checking.assertions.accuracy import accuracy
from grader.checking.assertions.answers import is_variable
from grader.checking.assertions.behaviour import known_outputs
from grader.checking.assertions.estimators import is_estimator
from grader.checking.assertions.models import model_facts
from grader.checking.diagnosis.scores import SpoiltLabels, Training, explain_low_score, weak_estimator
from grader.checking.failures import Failure
from grader.checking.fixtures import Learner, once, once_key, session_of
from grader.checking.handles import Handle
from grader.checking.reference import Reference, measure_openly
from grader.checking.verdict import Score
from grader.errors import GraderFault

REFERENCE_RUNS = 3
_NEAR = 0.1
Trainer = Callable[[Learner], Handle]
Scorer = Callable[[Handle], float]


def assert_accurate(
    learner: Learner,
    reference: Reference,
    train: Trainer | Handle,
    inputs: Any,
    labels: Any,
    *,
    slack: float | None = None,
    at_least: float | None = None,
    tries: int = 4,
    tries_if_near: int = 0,
    class_names: Sequence[str] | None = None,
) -> None:
    """`assert_learns` with accuracy as the score. The labels never leave this process."""
    assert_learns(
        learner,
        reference,
        train,
        lambda model: accuracy(model, inputs, labels, class_names),
        slack=slack,
        at_least=at_least,
        tries=tries,
        tries_if_near=tries_if_near,
        name="accuracy",
    )


def assert_learns(
    learner: Learner,
    reference: Reference,
    train: Trainer | Handle,
    score: Scorer,
    *,
    slack: float | None = None,
    at_least: float | None = None,
    tries: int,
    name: str,
    tries_if_near: int = 0,
) -> None:
    """Passes once a model from `train` scores `at_least`, or the reference's mean less `slack`. The best score is 1.

    Where the answer is a variable, `train` may be its value. A model that has come near the threshold in its `tries`
    may only be unlucky, and gets up to `tries_if_near` in all.
    """
    trainer = _trainer(learner, train)

    def reference_scores(solution: Learner) -> list[float]:
        return [score(model) for model in _models(solution, trainer, REFERENCE_RUNS)]

    if slack is not None and at_least is None:
        threshold = float(np.mean(measure_openly(reference, reference_scores))) - slack
    elif slack is None and at_least is not None and at_least <= 1:
        threshold = at_least
    else:
        raise GraderFault(
            f"A check of {name} needs exactly one threshold: `slack=0.05` for the reference's score less 5 points, "
            "or `at_least=0.8` for 80%."
        )
    session = session_of(learner)
    values = []
    with closing(_models(learner, trainer, max(tries, tries_if_near))) as models:
        for model in models:
            values.append(score(model))
            highest = max(filter(np.isfinite, values), default=0.0)
            best = Score(name, highest, threshold, len(session.tries.made_of(once_key(trainer))))
            session.remarks.score = best
            if best.is_enough and np.isfinite(values[-1]):
                return
            if len(values) == 1 or values[-1] == highest:
                explanation = _explain(model, values[-1])
            # A regression may well scale its targets, so only a model of several classes can be beyond luck.
            has_classes = (output := known_outputs.get(model)) is not None and output.units > 1
            if isinstance(explanation, SpoiltLabels) and has_classes and highest < threshold / 2:
                break
            if len(values) >= tries and highest < threshold - _NEAR:
                break
    runs = f"The best of {best.tries} training runs" if best.tries > 1 else "Your model"
    explanation.seen = f"{runs} scored {best.value:.1%} for {name}."
    explanation.expected = f"It needs {threshold:.1%}."
    raise explanation


def _trainer(learner: Learner, train: Any) -> Trainer:
    if callable(train) and not isinstance(train, Handle):
        return train  # type: ignore[no-any-return]
    if not is_variable(learner):
        raise GraderFault(
            f"`{session_of(learner).program.name}` is not a variable, so each try must call it anew. "
            "As `train`, pass a function that takes `learner` and returns the trained model."
        )
    return _variable


def _variable(learner: Learner) -> Any:
    return getattr(learner, session_of(learner).program.name)


def _explain(model: Handle, score: float) -> Failure:
    if is_estimator(model):
        return weak_estimator()
    session, facts = session_of(model), model_facts(model)
    training = Training(session.tries.fits, session.last_call.arguments, facts.rescales, facts.normalises)
    return explain_low_score(score, training)


def _models(learner: Learner, train: Trainer, count: int) -> Generator[Handle, None, None]:
    tries = session_of(learner).tries
    # The last model that was trained comes first: it is the one that passed the check before, if any did.
    made = tries.made_of(once_key(train))
    for number in sorted(range(count), key=lambda n: -n if n in made else n):
        with tries.running(number):
            yield once(learner, train)
