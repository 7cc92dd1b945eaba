"""Code that runs beside the learner's. Nothing here is trusted, and nothing here knows a secret."""

import os
import socket
from pathlib import Path

ENVIRONMENT = {
    # Forking is safe only while the server has one thread, and one thread trains small models as fast as two.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    # Huge pages make a fork, and the copying of large arrays, cheaper. Python's own allocator would not use them.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "PYTHONMALLOC": "malloc",
    "CUDA_VISIBLE_DEVICES": "-1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "KERAS_BACKEND": "tensorflow",
    # Keeps the user's keras.json out of the grade.
    "KERAS_HOME": os.devnull,
    # A child can start no process, so scikit-learn's `n_jobs` must run in this one.
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# A pool of one deadlocks when a graph calls Python that calls a graph. Spare threads spin, which slows a class by 7%.
SPARE_THREADS = {"TF_NUM_INTEROP_THREADS": "4"}


def run_spawned(connection: socket.socket, output: Path) -> None:
    os.environ.update(ENVIRONMENT | SPARE_THREADS)
    with output.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    from grader.running.child.loop import serve

    serve(connection, confine=lambda scratch: scratch)
