@mistake("no-weights", "The layer has no weights, so it cannot learn.", "Make them with `add_weight`.")
class Scale(keras.layers.Layer):
    def __init__(self, start=1.0):
        super().__init__()
        self.start = start

    def call(self, x):
        return x * self.start
