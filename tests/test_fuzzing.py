import pytest

from tests.fuzzing import decode_a_reply, fuzz, read_a_submission


@pytest.mark.parametrize(("target", "cases"), [(decode_a_reply, 10_000), (read_a_submission, 300)])
def test_mutated_input_is_read_or_cleanly_refused(target, cases, full):
    endings = fuzz(target, seed=2, seconds=600) if full else fuzz(target, seed=1, cases=cases)
    print(dict(endings))
    assert len(endings) > 1
    assert min(endings.values()) > endings.total() / 100
