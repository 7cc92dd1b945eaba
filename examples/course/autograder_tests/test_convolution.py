from assignments.convolution import test_convolution as public

from grader.vocabulary import points

test_build_cnn_layers = points(2)(public.test_build_cnn_layers)
