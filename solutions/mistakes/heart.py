import keras
import numpy as np
import pandas as pd
from keras.layers import Dense
from sklearn.preprocessing import StandardScaler

CATEGORICAL = ["sex", "cp", "fbs", "restecg", "exang", "ca", "thal"]


def encoded(table, columns=CATEGORICAL, dtype=float, **options):
    return pd.get_dummies(table.drop(columns="target"), columns=columns, dtype=dtype, **options)


@mistake(
    "decimals-cut", "Turning the whole table into integers cuts the decimals off `oldpeak`.", "Use floats.", near="int"
)
def encode_features(table):
    return encoded(table).astype(int), table["target"]


@mistake("booleans-beside-numbers")
def encode_features(table):
    return encoded(table, dtype=bool), table["target"]


@mistake(
    "ordinal-codes",
    "`thal` is one column of code numbers, which tells the model that its values have an order and a size.",
    "One-hot encode it, like the other categories.",
    near="thal",
)
def encode_features(table):
    return encoded(table.assign(thal=pd.factorize(table["thal"])[0]), CATEGORICAL[:-1]), table["target"]


@mistake(
    "only-text-encoded",
    "Only `thal` is encoded. The other categories are stored as numbers, so `get_dummies` leaves them alone unless told.",
    "Name all seven in `columns=`.",
    near="dummies",
)
def encode_features(table):
    return encoded(table, None), table["target"]


@mistake(
    "target-in-features",
    "The target is still among the features, so a model could read the answer off.",
    "Drop it from X.",
)
def encode_features(table):
    return pd.get_dummies(table, columns=CATEGORICAL, dtype=float), table["target"]


@mistake(
    "first-value-dropped",
    "Each category has lost the column of its first value.",
    "Leave out `drop_first`.",
    near="drop",
)
def encode_features(table):
    return encoded(table, drop_first=True), table["target"]


@mistake(
    "slope-encoded",
    "`slope` is one-hot encoded too, but it should stay as it is.",
    "Encode only the seven that are named.",
    near="slope",
)
def encode_features(table):
    return encoded(table, [*CATEGORICAL, "slope"]), table["target"]


@mistake("text-left-in-table")
def encode_features(table):
    return encoded(table, CATEGORICAL[:-1]), table["target"]


@mistake("argument-changed")
def encode_features(table):
    y = table.pop("target")
    return pd.get_dummies(table, columns=CATEGORICAL, dtype=float), y


@mistake("measurements-dropped", "Only the one-hot columns are left.", "Keep the six other features beside them.")
def encode_features(table):
    return pd.get_dummies(table[CATEGORICAL].astype(str), dtype=float), table["target"]


@mistake(
    "measurements-scaled",
    "The six measurements are scaled, but here they should stay as they are.",
    "Scaling comes later, once the rows have been split.",
)
def encode_features(table):
    features = encoded(table).astype(float)
    features.iloc[:, :6] = StandardScaler().fit_transform(features.iloc[:, :6])
    return features, table["target"]


@mistake(
    "category-not-encoded",
    "`sex` is a category too, but it is not one-hot encoded.",
    "Add it to the columns that you encode.",
)
def encode_features(table):
    return encoded(table, [name for name in CATEGORICAL if name != "sex"]), table["target"]


@mistake(
    "category-not-encoded",
    "`ca` is a category too, but it is not one-hot encoded.",
    "Add it to the columns that you encode.",
)
def encode_features(table):
    return encoded(table, [name for name in CATEGORICAL if name != "ca"]), table["target"]


@mistake("test-statistics")
def standardize(train, test):
    return StandardScaler().fit_transform(train), StandardScaler().fit_transform(test)


@mistake("all-rows-statistics")
def standardize(train, test):
    scaler = StandardScaler().fit(np.vstack([train, test]))
    return scaler.transform(train), scaler.transform(test)


@mistake(
    "constant-column",
    "A constant column has a deviation of 0, and dividing by that gives NaN or inf.",
    "Replace such a deviation by 1.",
    near="std",
)
def standardize(train, test):
    mean, deviation = train.mean(axis=0), train.std(axis=0)
    return (train - mean) / deviation, (test - mean) / deviation


@mistake(
    "whole-table-statistics",
    "One mean and one deviation are taken for the whole table.",
    "Pass `axis=0`, to get them for each column.",
    near="mean",
)
def standardize(train, test):
    return (train - train.mean()) / train.std(), (test - train.mean()) / train.std()


@mistake("variance-for-deviation", "You divide by the variance.", "Divide by its square root, `std`.", near="var")
def standardize(train, test):
    mean, variance = train.mean(axis=0), train.var(axis=0) + 1e-8
    return (train - mean) / variance, (test - mean) / variance


@mistake(
    "range-scaled",
    "The columns are squeezed into the range 0 to 1, which is another kind of scaling.",
    "Subtract the mean, and divide by the deviation.",
)
def standardize(train, test):
    low, size = train.min(axis=0), np.ptp(train, axis=0) + 1e-8
    return (train - low) / size, (test - low) / size


@mistake(
    "test-not-scaled",
    "The test rows come back unscaled. If `train` is overwritten first, its mean is 0 and its deviation 1 by the time that they are used.",
    "Keep the training mean and deviation in variables, and use them twice.",
)
def standardize(train, test):
    return StandardScaler().fit_transform(train), test


@mistake(
    "deviation-floored",
    "Every deviation below 1 is raised to 1, so a narrow column is not scaled.",
    "Replace only a deviation of 0.",
)
def standardize(train, test):
    mean, deviation = train.mean(axis=0), np.maximum(train.std(axis=0), 1)
    return (train - mean) / deviation, (test - mean) / deviation


@mistake(
    "missing-brackets",
    "Division comes before subtraction, so only the mean is divided.",
    "Put brackets around the subtraction.",
)
def standardize(train, test):
    mean, deviation = train.mean(axis=0), train.std(axis=0) + 1e-8
    return train - mean / deviation, test - mean / deviation


@mistake("not-divided", "The mean is subtracted, but nothing is divided.", "Divide by the training deviation.")
def standardize(train, test):
    return train - train.mean(axis=0), test - train.mean(axis=0)


@mistake("not-centred", "The columns are divided, but the mean is not subtracted.", "Subtract the training mean first.")
def standardize(train, test):
    return train / (train.std(axis=0) + 1e-8), test / (train.std(axis=0) + 1e-8)


@mistake("axes-squeezed", "`squeeze` turns a single test row into a vector.", "Leave both axes as they are.", near="squeeze")
def standardize(train, test):
    mean, deviation = train.mean(axis=0), np.where(train.std(axis=0), train.std(axis=0), 1)
    return (train - mean) / deviation, np.squeeze((test - mean) / deviation)


def heart_model(*layers, loss="binary_crossentropy", optimizer="adam"):
    model = keras.Sequential([keras.Input((29,)), *(layers or (Dense(16, "relu"), Dense(1, "sigmoid")))])
    model.compile(optimizer, loss)
    return model


@mistake("wrong-architecture")
def build_heart_model():
    return heart_model(Dense(29, "relu"), Dense(16, "relu"), Dense(1, "sigmoid"))


@mistake("wrong-architecture")
def build_heart_model():
    return heart_model(Dense(16, "relu"), Dense(2, "softmax"), loss="sparse_categorical_crossentropy")


@mistake("hidden-not-relu")
def build_heart_model():
    return heart_model(Dense(16, "tanh"), Dense(1, "sigmoid"))


@mistake("softmax-on-one-unit")
def build_heart_model():
    return heart_model(Dense(16, "relu"), Dense(1, "softmax"))


@mistake("regression-loss")
def build_heart_model():
    return heart_model(loss="mse")


def fitted(model, X, y, epochs=50):
    model.fit(X, y, epochs=epochs, verbose=0)
    return model


@mistake("never-trained")
def train_heart_model(X, y):
    fitted(heart_model(), X, y, 1)
    return heart_model()


@mistake("returned-history")
def train_heart_model(X, y):
    return heart_model().fit(X, y, verbose=0)


@mistake("no-output-activation")
def train_heart_model(X, y):
    return fitted(heart_model(Dense(16, "relu"), Dense(1)), X, y)


@mistake("pairs-broken")
def train_heart_model(X, y):
    return fitted(heart_model(), np.random.permutation(X), np.random.permutation(y), 20)


@mistake("argument-unused")
def train_heart_model(X, y):
    """Weights that were trained elsewhere, on the columns in the table's order."""
    weights = [-0.03, 0.08, -0.08, -0.2, 0.33, -0.15, -0.04, -0.26, 0.09, 0.08, 0.1, -0.1, 0.03, -0.07, 0.13]
    weights += [-0.3, -0.1, 0.1, 0.45, 0.33, -0.45, 0.23, 0.37, 0.09, 0.05, -0.32, 0.32, -0.07, -0.03]
    model = keras.Sequential([keras.Input((29,)), Dense(1, "sigmoid")])
    model.set_weights([np.array([weights]).T, np.array([-1.0])])
    return model
