"""Linear models over the embeddings: what a clause states, and what a name in it stands for."""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from language.claims.plain import plain
from language.claims.wording import DATA
from language.embeddings import Embedder

WEIGHTS = DATA / "classifier.npz"
LABELS = {
    "clauses": ("none", "fact", "preference", "constraint", "temporary"),
    "things": ("other", "place", "job", "company", "name"),
    "ties": ("none", "city", "employer"),
}
MASK = "X"  # stands for the name in question
BUCKETS = 4096
WORD_WEIGHT = 0.6
_WORD = re.compile(r"[a-z]+|\d+|\w")


def features(texts: Sequence[str], embedder: Embedder) -> NDArray[np.float32]:
    """The embedding, which knows the topic, beside hashed words, which know tense and person."""
    counts = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in enumerate(texts):
        words = _WORD.findall(plain(text).text)
        grams = [*words, *map(" ".join, pairwise(["^", *words, "$"]))]
        buckets = [zlib.crc32(gram.encode()) % BUCKETS for gram in grams]
        counts[row, buckets] = WORD_WEIGHT / len(grams) ** 0.5
    return np.hstack([embedder.embed(texts), counts, np.ones((len(texts), 1), np.float32)])


def softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def classify(model: str, texts: Sequence[str], embedder: Embedder) -> list[dict[str, float]]:
    """For each text, the probability of each of the model's labels."""
    if not texts:
        return []
    rows = softmax(features(texts, embedder) @ _weights(model))
    return [dict(zip(LABELS[model], row.tolist(), strict=True)) for row in rows]


@cache
def _weights(model: str) -> NDArray[np.float32]:
    with np.load(WEIGHTS) as saved:
        return saved[model].astype(np.float32)
