# %%
import keras

# %% [markdown]
# Add a convolution and then a pooling layer. The whole model may have 20,000 parameters.


# %%
def build_cnn():
    """Return a model for 28x28 grey images of 10 classes."""
    return keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            ### BEGIN SOLUTION
            keras.layers.Conv2D(8, 3, activation="relu"),
            keras.layers.MaxPooling2D(),
            ### END SOLUTION
            keras.layers.Flatten(),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )
