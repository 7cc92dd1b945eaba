@mistake("wrong-way", "It stops while the loss is still high.", "Turn the comparison round.", near=">")
class StopBelow(keras.callbacks.Callback):
    def __init__(self, target):
        super().__init__()
        self.target = target

    def on_epoch_end(self, epoch, logs=None):
        self.model.stop_training = logs["loss"] > self.target
