"""Whether a text is one that a person would not want brought up unasked.

Word lists cannot name every illness or misfortune, so meaning is weighed too.
"""

import tomllib
from collections.abc import Hashable
from functools import cache
from importlib.resources import files
from typing import cast

import numpy as np
from numpy.typing import NDArray

from language import claims
from language.embeddings import Embedder
from language.sentences import sentences
from language.tokens import tokens

MOST_SENTENCES = 6  # A longer text is not weighed, and counts as private.
UNRELATED = 0.2  # a cosine below which nearness says nothing


def is_private(text: str, embedder: Embedder) -> bool:
    """Errs towards yes: leaving a subject out of a greeting costs little."""
    if claims.categories(text):
        return True
    # "Hi there" is near to nothing in particular, so it would fall on either side by chance.
    parts = [text[start:end] for start, end in sentences(text) if tokens(text[start:end])]
    if not 0 < len(parts) <= MOST_SENTENCES:
        return bool(parts)
    vectors = embedder.embed(parts)
    subjects = _subjects(cast(Hashable, embedder))
    private, everyday = ((vectors @ each.T).max(axis=1) for each in subjects)
    return bool((private > np.maximum(everyday, UNRELATED)).any())


@cache
def _subjects(embedder: Embedder) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    lists = tomllib.loads((files("language") / "data/private.toml").read_text("utf-8"))
    return embedder.embed(lists["private"]), embedder.embed(lists["everyday"])
