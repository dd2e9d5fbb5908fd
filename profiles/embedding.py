"""Which model embeds what."""

from collections.abc import Sequence

from django.conf import settings

from core.errors import Unavailable
from language import digest, embeddings
from profiles.models import Findable


def for_recall() -> embeddings.Embedder:
    return embeddings.load(
        settings.EMBEDDING_MODEL or embeddings.DEFAULT_MODEL,
        url=settings.EMBEDDING_URL,
        api_key=settings.EMBEDDING_API_KEY,
    )


def built_in() -> embeddings.Embedder:
    """Extraction's classifier and the glossary were made for this one."""
    return embeddings.load(embeddings.DEFAULT_MODEL, url="", api_key="")


def label() -> str:
    """Stored with each vector, so that two models' vectors are never compared."""
    embedder = for_recall()
    return f"{embedder.name}:{embedder.size}"[-200:]


def embed(rows: Sequence[Findable], texts: Sequence[str]) -> None:
    """Give the rows their sealed vectors, without saving them."""
    try:
        embedded = digest.vectors(texts, for_recall())
    except embeddings.EmbeddingError as error:
        raise Unavailable(str(error)) from error  # so that a failed job says why
    for row, vectors in zip(rows, embedded, strict=True):
        row.seal("vectors", vectors)
        row.embedded_by = label()
