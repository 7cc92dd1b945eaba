# %%
import keras
from sklearn.datasets import make_circles

X, y = make_circles(600, noise=0.03, random_state=0)

# %% [markdown]
# Train a `model` that tells the two rings apart, with an accuracy of 90% or more.

# %%
### BEGIN SOLUTION
model = keras.Sequential([keras.layers.Dense(16, activation="relu"), keras.layers.Dense(1, activation="sigmoid")])
model.compile(keras.optimizers.Adam(0.03), "binary_crossentropy")
model.fit(X, y, epochs=20, verbose=0)
### END SOLUTION
