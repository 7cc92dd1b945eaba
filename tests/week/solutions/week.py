# %% [markdown]
# # A week
#
# The sigmoid is $\sigma(z) = \frac{1}{1 + e^{-z}}$.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression


def standardised(values):
    return (values - values.mean()) / values.std()


# %% tags=["private"]
NOTE = "CANARY-private"


# %%
def sigmoid(z):
    ### BEGIN SOLUTION
    secret = "CANARY-sigmoid"
    return 1 / (1 + np.exp(-z)) + 0 * len(secret)
    ### END SOLUTION


# %%
def chance(x, w, bias=0.0):
    z = x * w + bias
    ### BEGIN SOLUTION
    p = sigmoid(z)  # CANARY-chance
    ### END SOLUTION
    return p


# %%
def slope(f, x):
    ### BEGIN SOLUTION
    return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5  # CANARY-slope
    ### END SOLUTION


# %%
class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __iter__(self):
        return iter((self.x, self.y))

    def __getitem__(self, index):
        return (self.x, self.y)[index]

    def __eq__(self, other):
        return tuple(self) == tuple(other)

    def __repr__(self):
        return f"Vector({self.x}, {self.y})"

    ### BEGIN SOLUTION
    def __add__(self, other):  # CANARY-Vector
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, factor):
        return Vector(factor * self.x, factor * self.y)

    ### END SOLUTION


# %% [markdown]
# Read the plants into `table`, and keep those that are at least 300 high.

# %%
### BEGIN SOLUTION
table = pd.read_csv("data/plants.csv")  # CANARY-table
table = table[table["height"] >= 300]
### END SOLUTION

# %% [markdown]
# Set `mean_height`, and take it away from the heights in `centred`.

# %%
### BEGIN SOLUTION
mean_height = table["height"].mean()  # CANARY-mean
centred = table["height"] - mean_height
### END SOLUTION

# %%
table["y"] = table.pop("flowers") == "yes"
x, y = standardised(table["height"]), table["y"]
np.random.seed(1)
noise = np.random.normal(size=3)

# %% [markdown]
# Finish the loop of gradient descent.

# %%
w = np.random.normal()
for _ in range(20):
    ### BEGIN SOLUTION
    w -= np.mean((chance(x, w) - y) * x)  # CANARY-w
    ### END SOLUTION

# %% [markdown]
# Fit a `model` on `X`, and measure its `accuracy`.

# %%
X = table[["height", "leaf_width"]]
### BEGIN SOLUTION
model = LogisticRegression().fit(X, y)  # CANARY-model
### END SOLUTION

# %%
### BEGIN SOLUTION
accuracy = model.score(X, y)  # CANARY-accuracy
### END SOLUTION


# %%
def label(plants):
    ### BEGIN SOLUTION
    return np.where(model.predict(plants), "yes", "no").tolist()  # CANARY-label
    ### END SOLUTION


# %% [markdown]
# Draw the heights as a line in `fig`.

# %%
### BEGIN SOLUTION
fig = plt.figure()  # CANARY-fig
plt.plot(table["height"].to_numpy())
### END SOLUTION

# %% [markdown]
# Set `cause` to a, b or c.

# %%
### BEGIN SOLUTION
cause = "b"  # CANARY-cause
### END SOLUTION

# %% [markdown]
# Sketch the leaves' widths.

# %%
### BEGIN SOLUTION
plt.hist(table["leaf_width"])  # CANARY-sketch
### END SOLUTION

# %% [markdown]
# Why does the model make mistakes?
#
# ### BEGIN SOLUTION
# CANARY-why: the two kinds overlap.
# ### END SOLUTION
#
# === BEGIN MARK SCHEME ===
# CANARY-scheme
# === END MARK SCHEME ===

# %% [markdown]
# That is all for this week.

# %%
### BEGIN HIDDEN TESTS
assert NOTE == "CANARY-private"
### END HIDDEN TESTS
