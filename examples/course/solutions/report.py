# %%
import matplotlib.pyplot as plt

loss = [0.9, 0.6, 0.4, 0.3, 0.2, 0.1]
val_loss = [0.95, 0.7, 0.55, 0.5, 0.6, 0.75]

# %% [markdown]
# Draw both losses against the epoch.

# %%
### BEGIN SOLUTION
plt.plot(loss, label="training")
plt.plot(val_loss, label="validation")
plt.xlabel("epoch")
plt.ylabel("loss")
plt.legend()
### END SOLUTION

# %% [markdown]
# When should the training stop, and why?
#
# ### BEGIN SOLUTION
# After the fourth epoch. From then on the model fits the training examples better, but new ones worse.
# ### END SOLUTION
