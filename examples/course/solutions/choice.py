# %% [markdown]
# The training loss keeps falling, while the validation loss rises. Set `diagnosis` to the likeliest cause's letter.
#
# - a) The model is too small.
# - b) The model is learning the training examples by heart.
# - c) The learning rate is too high.

# %%
### BEGIN SOLUTION
diagnosis = "b"
### END SOLUTION
