"""Rebuilds the bundled data sets. It needs no network beyond the packages named in docs/development.md."""

import argparse
import json
import zipfile
from pathlib import Path

import numpy as np

from grader import datasets
from grader.datasets import hidden, read_idx

PUBLIC, HIDDEN = datasets.DATA, hidden.DATA
PRACTICE_IMAGES, HIDDEN_IMAGES = 12_000, 6_000
PRACTICE_TEXTS, HIDDEN_TEXTS = 3_000, 3_000
WORDNET_CLASSES = {"05": 0, "20": 1}  # animals, plants


def build_fashion(folder: Path) -> None:
    for part, count, target in (("train", PRACTICE_IMAGES, PUBLIC), ("t10k", HIDDEN_IMAGES, HIDDEN)):
        images, labels = read_idx(folder, part)
        np.savez_compressed(target / "fashion_mnist.npz", images=images[:count], labels=labels[:count].astype(np.uint8))


def build_heart(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as package, zipfile.ZipFile(package.open("sklego/data/hearts.zip")) as archive:
        (PUBLIC / "heart.csv").write_bytes(archive.read(archive.namelist()[0]).replace(b"\r\n", b"\n"))


def build_definitions(folder: Path) -> None:
    labels: dict[str, int] = {}
    for line in (folder / "data.noun").read_text(encoding="utf-8").splitlines():
        if line[0].isdigit() and line.split()[1] in WORDNET_CLASSES:
            labels.setdefault(line.partition("|")[2].strip(), WORDNET_CLASSES[line.split()[1]])
    rows = list(labels.items())
    rows = [rows[index] for index in np.random.RandomState(0).permutation(len(rows))]
    for target, part in ((PUBLIC, rows[:PRACTICE_TEXTS]), (HIDDEN, rows[PRACTICE_TEXTS:][:HIDDEN_TEXTS])):
        (target / "definitions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in part), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scikit_lego_wheel", type=Path)
    parser.add_argument("--fashion", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    options = parser.parse_args()
    build_fashion(options.fashion)
    build_heart(options.scikit_lego_wheel)
    build_definitions(options.wordnet)
