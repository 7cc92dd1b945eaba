import keras
import pandas as pd
import tensorflow as tf
from keras.layers import Dense
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline


def vectorize(train_texts, test_texts, max_features):
    vectorizer = TfidfVectorizer(max_features=max_features).fit(train_texts)
    return [vectorizer.transform(texts).toarray().astype("float32") for texts in (train_texts, test_texts)]


def vectorize(train, test, limit):
    pipeline = make_pipeline(CountVectorizer(max_features=limit), TfidfTransformer())
    return pipeline.fit_transform(train).todense(), pipeline.transform(test).todense()


def vectorize(train_texts, test_texts, max_features):
    vectorizer = TfidfVectorizer(max_features=max_features).fit(train_texts)
    words = vectorizer.get_feature_names_out()
    return tuple(
        pd.DataFrame(vectorizer.transform(each).toarray(), columns=words) for each in (train_texts, test_texts)
    )


def build_logistic_model(n_features):
    model = keras.Sequential([Dense(1)])
    model.compile("sgd", keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def build_logistic_model(n_features):
    keras.utils.set_random_seed(5)
    words = keras.Input((n_features,))
    model = keras.Model(
        words, Dense(1, kernel_initializer="zeros", kernel_regularizer=keras.regularizers.L2(1e-3))(words)
    )
    model.compile(
        loss=keras.losses.BinaryCrossentropy(from_logits=True), metrics=[keras.metrics.BinaryAccuracy(threshold=0)]
    )
    return model


def build_logistic_model(n_features):
    model = keras.Sequential([Dense(1, input_shape=(n_features,), activation="linear")])
    model.compile(keras.optimizers.Adam(0.05), lambda y, z: keras.losses.binary_crossentropy(y, z, from_logits=True))
    return model


def predict_probabilities(model, X):
    return tf.squeeze(tf.sigmoid(model(X)), axis=-1)


def predict_probabilities(model, X):
    return expit(model.predict(X, batch_size=16)).flatten()


def predict_probabilities(model, X):
    return keras.Sequential([model, keras.layers.Activation("sigmoid")]).predict(X).reshape(-1).tolist()
