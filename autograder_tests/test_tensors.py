from assignments.tensors import test_tensors as public
from grader.vocabulary import assert_matches, points


@points(1)
def test_batch_shape(learner, reference, rng):
    """It gives the shape for colour and for grey images."""
    for colour in (True, False):
        sizes = rng.choice(range(50, 300), 3, replace=False).tolist()
        assert_matches(learner.batch_shape(*sizes, colour), reference.batch_shape(*sizes, colour))


@points(1)
def test_flatten_images_grey(learner, reference, rng):
    """It flattens grey images of any size."""
    for shape in ((3, 28, 28), (4, rng.integers(5, 9), 3), (1, 2, 6), (4, 4, 4)):
        images = rng.random(shape)
        assert_matches(learner.flatten_images(images), reference.flatten_images(images))


@points(1)
def test_flatten_images_channels(learner, reference, rng):
    """It flattens images that have channels."""
    for shape in ((2, rng.integers(6, 9), 5, 3), (3, 4, 2, 1)):
        images = rng.random(shape)
        assert_matches(learner.flatten_images(images), reference.flatten_images(images))


@points(1)
def test_one_hot_every_class(learner, reference, rng):
    """It encodes labels among which every class occurs."""
    for count, classes in ((13, 4), (6, 6), (7, 2)):
        labels = rng.permutation(count) % classes
        assert_matches(learner.one_hot(labels, classes), reference.one_hot(labels, classes))


@points(1)
def test_one_hot_absent_classes(learner, reference, rng):
    """It encodes labels among which the first and the last class are absent."""
    for count in (6, 1):
        labels, classes = rng.integers(1, 7, size=count), int(rng.integers(8, 12))
        assert_matches(learner.one_hot(labels, classes), reference.one_hot(labels, classes))


@points(1.5)
def test_split_train_test_parts(learner, rng):
    """Every row lands in one part, with its label, and the parts have the right sizes."""
    for count, fraction in ((10 * rng.integers(5, 9) + 3, 0.2), (8 * rng.integers(8, 12), 0.375), (61, 0.7)):
        public.split_rows(learner, *public.examples(rng, count), fraction, int(rng.integers(1000)))


@points(0.5)
def test_split_train_test_seed(learner, rng):
    """The seed decides the split."""
    public.assert_seed_decides(learner, *public.examples(rng, 52), seeds=(int(rng.integers(1, 1000)), 0))


@points(1)
def test_batches_per_epoch(learner, reference, rng):
    """It counts the batches, with and without a smaller last one."""
    size, full = rng.integers(8, 65, size=2).tolist()
    for samples in (size * full + 1, size * full, size * (full + 1), size * full - 1, size - 1, size):
        assert_matches(learner.batches_per_epoch(samples, size), reference.batches_per_epoch(samples, size))


@points(2)
def test_count_parameters(learner, reference, rng):
    """It counts the parameters of stacks of any depth."""
    for depth in (1, 2, 5):
        inputs, *sizes = rng.choice(range(2, 200), depth + 1, replace=False).tolist()
        sizes += sizes[-1:] * (depth > 2)
        assert_matches(learner.count_parameters(inputs, sizes), reference.count_parameters(inputs, sizes), rtol=0)
