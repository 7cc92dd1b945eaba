# %%
import keras

# %% [markdown]
# `StopBelow` ends the training after the first epoch whose loss is below `target`.


# %%
class StopBelow(keras.callbacks.Callback):
    def __init__(self, target):
        super().__init__()
        self.target = target

    ### BEGIN SOLUTION
    def on_epoch_end(self, epoch, logs=None):
        self.model.stop_training = logs["loss"] < self.target

    ### END SOLUTION
