from assignments.week import test_week as public

from grader.vocabulary import assert_choice, points

# Each public check is a hidden one too, worth a point.
globals().update({name: points(1)(check) for name, check in vars(public).items() if name.startswith("test_")})


@points(1)
def test_cause_form(learner, reference):
    assert_choice(learner.cause, "abc", reference.cause, feedback={"a": "That would show in training too."})
