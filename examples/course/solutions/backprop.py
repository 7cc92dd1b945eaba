# %%
import numpy as np

# %% [markdown]
# The network is $H = \tanh(X W_1)$ and $\hat y = H W_2$. The loss is the mean of $(\hat y - y)^2$.


# %%
def forward(params, X):
    """params has "W1" and "W2". Return a dict with "H" and "y_hat"."""
    ### BEGIN SOLUTION
    H = np.tanh(X @ params["W1"])
    y_hat = H @ params["W2"]
    ### END SOLUTION
    return {"H": H, "y_hat": y_hat}


# %%
def backward(params, X, y):
    """Return the loss's gradients, in a dict with "dW1" and "dW2"."""
    cache = forward(params, X)
    ### BEGIN SOLUTION
    error = 2 * (cache["y_hat"] - y) / y.size
    hidden = error @ params["W2"].T * (1 - cache["H"] ** 2)
    return {"dW1": X.T @ hidden, "dW2": cache["H"].T @ error}
    ### END SOLUTION
