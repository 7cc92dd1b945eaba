# %%
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

X = pd.read_csv("data/plants.csv")
y = X.pop("flowers")

# %% [markdown]
# Fit a `pipeline` that takes a table like `X`, and says whether each plant flowers. It must be right for 85% of them.

# %%
### BEGIN SOLUTION
columns = make_column_transformer((OneHotEncoder(), ["soil"]), remainder=StandardScaler())
pipeline = make_pipeline(columns, LogisticRegression()).fit(X, y)
### END SOLUTION
