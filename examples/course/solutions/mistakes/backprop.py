@mistake("no-activation", "The hidden layer has no activation.", "Apply `np.tanh` to it.")
def forward(params, X):
    H = X @ params["W1"]
    return {"H": H, "y_hat": H @ params["W2"]}
