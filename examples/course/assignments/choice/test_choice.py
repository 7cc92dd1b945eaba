from grader.vocabulary import assert_choice


def test_diagnosis_form(learner):
    """The answer is one of a, b and c."""
    assert_choice(learner.diagnosis, "abc")
