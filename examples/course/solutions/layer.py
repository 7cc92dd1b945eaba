# %%
import keras

# %% [markdown]
# `Scale` multiplies each feature by a weight of its own: $y_j = w_j x_j$. Every weight starts at `start`.


# %%
class Scale(keras.layers.Layer):
    def __init__(self, start=1.0):
        super().__init__()
        self.start = start

    def build(self, input_shape):
        ### BEGIN SOLUTION
        self.w = self.add_weight(shape=input_shape[-1:], initializer=keras.initializers.Constant(self.start))
        ### END SOLUTION

    def call(self, x):
        ### BEGIN SOLUTION
        return x * self.w
        ### END SOLUTION
