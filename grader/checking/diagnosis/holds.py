"""The reasons for which no verdict can be given, so that the grade waits for a person."""

import re

from grader.checking.verdict import Finding
from grader.reading.libraries import is_library
from grader.running.child.guard import Alarm
from grader.running.messages import Error

_TAMPERING: dict[Alarm, str] = {
    "looked": "looks into the running program, as with `sys._getframe`, `inspect`, `gc` or `ctypes`",
    "engine": "replaces a part of the grader",
    "library": "replaces or overrides a function that the checks measure with",
}
# Libraries that Colab has, by the name that imports them, and that of their package where it differs.
_ON_COLAB = """albumentations altair bokeh bs4:beautifulsoup4 cv2:opencv-python-headless cvxpy dask datasets einops flax
    gdown gensim graphviz gym h5py holoviews huggingface_hub imageio imblearn:imbalanced-learn ipywidgets jax joblib
    kaggle kagglehub keras_hub keras_nlp librosa lightgbm missingno mlxtend mpmath networkx nltk numba numexpr openpyxl
    opt_einsum optax pandas_datareader patsy PIL:pillow plotly plotnine polars prettytable pyarrow pydot pydotplus
    pymc regex requests sentence_transformers shap skimage:scikit-image sklearn_pandas spacy statsmodels sympy tabulate
    tensorboard tensorflow_datasets tensorflow_hub tensorflow_probability tensorflow_text termcolor textblob tf_keras
    timm toolz torch torchaudio torchsummary torchvision tqdm transformers umap:umap-learn wandb wordcloud xarray
    xgboost yaml:pyyaml yellowbrick"""
_PACKAGES = {each.partition(":")[0]: each.rpartition(":")[2] for each in _ON_COLAB.split()}
_IMPORT_FAILED = re.compile("Import|ModuleNotFound|NotInstalled")
_NO_MODULE = re.compile(r"No module named '(\w+)")


def tampering(alarm: Alarm) -> Finding:
    return Finding(
        cause="reaches-into-grader",
        why=f"The code {_TAMPERING[alarm]}, so what the checks saw cannot be trusted.",
        step="An answer has no need of that. Unless it is taken out, a person must read the code and give the mark.",
    )


def hold_for_error(error: Error) -> Finding | None:
    """Where the error is the machine's doing, or the grader's."""
    if error.is_ours:
        why = "The grader could not measure this model, which is no fault of the answer."
        return Finding(cause="cannot-measure", why=why, step="A person must read the code and give the mark.")
    if not _IMPORT_FAILED.search(error.kind):
        return None
    # A library that lacks an optional one says so in its own words.
    words = _NO_MODULE.findall(error.message) or re.findall(r"\w+", error.message.partition("cannot import")[0].lower())
    if not (missing := next((word for word in words if word in _PACKAGES and not is_library(word)), None)):
        return None
    return Finding(
        cause="library-not-installed",
        why=f"The code needs `{missing}`, which Colab has and this machine lacks.",
        step=f"Whoever runs the checks should run `pip install {_PACKAGES[missing]}`, and then check again.",
    )
