from grader.vocabulary import assert_choice, points


@points(1)
def test_diagnosis_right(learner, reference):
    """It is the likeliest cause."""
    feedback = {"a": "A model that is too small has a high training loss too."}
    assert_choice(learner.diagnosis, "abc", reference.diagnosis, feedback=feedback)
