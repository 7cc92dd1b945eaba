import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras.layers import Dense, Dropout, ReLU
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

CATEGORICAL = ["sex", "cp", "fbs", "restecg", "exang", "ca", "thal"]


def encode_features(table):
    encoder = make_column_transformer((OneHotEncoder(), CATEGORICAL), remainder="passthrough", n_jobs=-1)
    return encoder.fit_transform(table.iloc[:, :-1]), table.target.to_numpy()


def encode_features(df):
    df = df.copy()
    y = df.pop("target")
    return tf.constant(pd.get_dummies(df, columns=CATEGORICAL).astype("float32")), y.tolist()


def encode_features(table):
    columns = [table[name] == value for name in CATEGORICAL for value in sorted(set(table[name]), reverse=True)]
    columns += [table[name] for name in table if name not in (*CATEGORICAL, "target")]
    return np.array(columns, dtype=float).T, table["target"] == 1


def standardize(train, test):
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(test)


def standardize(train, test):
    mean, deviation = train.mean(axis=0), train.std(axis=0, ddof=1) + 1e-8
    return [pd.DataFrame((rows - mean) / deviation) for rows in (train, test)]


def standardize(train, test):
    layer = keras.layers.Normalization()
    layer.adapt(train)
    return layer(train), layer(test)


def build_heart_model():
    model = keras.Sequential([Dense(16), ReLU(), Dropout(0.2), Dense(1)])
    model.compile("rmsprop", keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def build_heart_model():
    features = keras.Input((29,))
    model = keras.Model(features, Dense(1, tf.sigmoid)(Dense(16, tf.nn.relu)(features)))
    model.compile(loss=keras.losses.binary_crossentropy)
    return model


class HeartModel(keras.Model):
    def __init__(self):
        super().__init__()
        self.last, self.hidden = Dense(1, "sigmoid"), Dense(16, "relu")

    def call(self, features):
        return self.last(self.hidden(features))


def build_heart_model():
    model = HeartModel()
    model.compile("sgd", "bce", metrics=["AUC"])
    return model


def train_heart_model(X, y):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([Dense(2, "relu"), Dense(1, "sigmoid")])
    model.compile("adam", "binary_crossentropy")
    model.fit(X, y, epochs=60, verbose=0)
    return model


def train_heart_model(X, y):
    model = keras.Sequential([Dense(64, "relu"), Dense(64, "relu"), Dense(2, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(X, y, epochs=150, verbose=0)
    return model


def train_heart_model(X, y):
    model = keras.Sequential([Dense(16, "relu"), Dense(1)])
    model.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
    model.fit(X, y, epochs=20, validation_split=0.2, verbose=0)
    return model
