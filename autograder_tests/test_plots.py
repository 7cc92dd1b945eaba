from assignments.plots import test_plots as public
from autograder_tests import hidden_data
from grader.vocabulary import points


@points(2)
def test_plot_decision_boundary_binary(learner, helpers, rng):
    """It paints the two regions of a model with one output."""
    public.assert_boundary_both_ways(learner, helpers, rng, 2)


@points(2)
def test_plot_decision_boundary_multiclass(learner, helpers, rng):
    """It paints the regions of a model with several outputs."""
    public.assert_boundary_both_ways(learner, helpers, rng, 4)
    low = rng.uniform(20, 22, size=2)
    public.assert_boundary(learner, helpers, rng, 3, low, high=low + rng.uniform(3, 4, size=2))


@points(3)
def test_plot_loss_curves(learner, helpers, rng):
    """It draws both losses, and a legend names them."""
    public.assert_loss_curves(learner, helpers, rng, epochs=rng.integers(15, 40))


@points(3)
def test_plot_random_image(learner, helpers, rng):
    """Any image may come up, each with its right caption."""
    images, labels = hidden_data.fashion(rng, 200)
    # A trouser and a sneaker, which cannot be taken for each other.
    public.assert_random_images(learner, helpers, rng, images[[list(labels).index(1), list(labels).index(7)]])
