"""mem0: in this process, on Qdrant with BM25, with no LLM.

Its embedded Qdrant scans all that it holds, so each person gets a store of their own.
"""

import os
import tempfile
from typing import Any

from bench.peers import trial


class Mem0:
    def __init__(self, folder: str) -> None:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        from fastembed import SparseTextEmbedding
        from spacy.lang.en import STOP_WORDS

        self.folder, self.stores = folder, {}
        # fastembed's BM25 "model" is a list of stop words, so spaCy's list spares a download.
        self.bm25 = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=folder, stopwords=STOP_WORDS
        )

    def prepare(self, person: str) -> None:
        from mem0 import Memory

        vectors = {"path": f"{self.folder}/{person}", "embedding_model_dims": 384}
        store = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": vectors},
                "embedder": {"provider": "huggingface", "config": {"model": trial.MODEL}},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": f"{self.folder}/{person}.db",
            }
        )
        store.vector_store._bm25_encoder = self.bm25
        store.embedding_model = next(iter(self.stores.values()), store).embedding_model
        self.stores[person] = store

    def tell(self, person: str, messages: list[dict[str, Any]]) -> None:
        for each in messages:
            said = [{"role": each["role"], "content": trial.attributed(each)}]
            self.stores[person].add(said, user_id=person, infer=False, metadata={"m": each["id"]})

    def search(self, person: str, query: str) -> list[str]:
        found = self.stores[person].search(query, top_k=trial.RESULTS, filters={"user_id": person})
        return [result["metadata"]["m"] for result in found["results"]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        trial.run(Mem0(folder))
