@mistake("layer-missing")
def build_cnn():
    return keras.Sequential([keras.layers.Conv2D(1, 3), keras.layers.Flatten(), keras.layers.Dense(10)])
