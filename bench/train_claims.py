"""Fits the claim classifier on the model-labelled examples in bench/claims/.

usage: python -m bench.train_claims
"""

import tomllib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from language.claims.classifier import LABELS, WEIGHTS, features, softmax
from language.embeddings import load

EXAMPLES = Path(__file__).parent / "claims"
STEPS, RATE, MOMENTUM, DECAY = 400, 6.0, 0.95, 8e-5
FOLDS = 5


def examples(model: str) -> tuple[list[str], NDArray[np.int64]]:
    labelled: dict[str, int] = {}
    for path in sorted(EXAMPLES.glob("*.toml")):
        for label, block in tomllib.loads(path.read_text(encoding="utf-8"))[model].items():
            for text in filter(None, map(str.strip, block.replace("\n", "|").split("|"))):
                labelled[text] = LABELS[model].index(label)
    return list(labelled), np.array(list(labelled.values()))


def fit(rows: NDArray[np.float32], labels: NDArray[np.int64]) -> NDArray[np.float32]:
    """Softmax regression, by gradient descent with momentum."""
    wanted = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights = np.zeros((rows.shape[1], wanted.shape[1]), np.float32)
    velocity = np.zeros_like(weights)
    for _ in range(STEPS):
        gradient = rows.T @ (softmax(rows @ weights) - wanted) / len(rows) + DECAY * weights
        velocity = MOMENTUM * velocity - RATE * gradient
        weights += velocity
    return weights


def main() -> None:
    fitted = {}
    for model in LABELS:
        texts, labels = examples(model)
        # People type names in lower case too, so each is shown both ways, in the same fold.
        spellings = [texts, [text.lower() for text in texts]] if model == "things" else [texts]
        rows = np.vstack([features(spelling, load()) for spelling in spellings])
        folds = np.tile(np.random.default_rng(0).integers(FOLDS, size=len(texts)), len(spellings))
        labels = np.tile(labels, len(spellings))
        guesses = np.empty_like(labels)
        for fold in range(FOLDS):
            held = folds == fold
            guesses[held] = (rows[held] @ fit(rows[~held], labels[~held])).argmax(axis=1)
        print(
            f"{model}: {len(texts)} examples; cross-validated, {np.mean(guesses == labels):.1%} "
            f"get their label and {np.mean((guesses > 0) == (labels > 0)):.1%} the right side of "
            f"{LABELS[model][0]!r}"
        )
        fitted[model] = fit(rows, labels).astype(np.float16)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **fitted)


if __name__ == "__main__":
    main()
