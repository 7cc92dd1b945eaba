from assignments.backprop import test_backprop as public

from grader.vocabulary import points

# The same checks, on inputs that come from the secret.
test_forward_values = points(1)(public.test_forward_values)
test_backward_gradient = points(2)(public.test_backward_gradient)
