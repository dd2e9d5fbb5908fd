"""The first pass: a few cheap measures of every row, from which candidates are picked."""

from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from language.digest import CUES, Header, quantized
from recall.search.corpus import Corpus
from recall.search.query import Query, read

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]

# The words that a row matches are kept as the bits of one integer.
MOST_WORDS = 32
DAY = 86400
BM25_K, BM25_B = 1.2, 0.6


def cosines(left: NDArray[Any], right: NDArray[Any]) -> Floats:
    return 1 - np.asarray(simsimd.cdist(left, right, "cosine", out_dtype="float32"))


def rarity(holders: NDArray[Any], rows: int) -> Floats:
    return np.log((rows + 1) / (holders + 0.5))


class Scan:
    def __init__(self, corpus: Corpus, query: Query) -> None:
        self.corpus = corpus
        self.query = query
        self.reading = read(query, corpus.voices)
        self.size = len(corpus.keys)
        self._match_words()
        self._match_pairs()
        self._match_meaning()

    def _match_words(self) -> None:
        corpus = self.corpus
        terms = np.array(self.reading.words, np.uint32)
        found = corpus.postings.find(terms)
        holders = np.bincount(found.terms, minlength=len(terms))
        if len(terms) > MOST_WORDS:
            kept = np.where(holders, holders, self.size).argsort(kind="stable")[:MOST_WORDS]
            terms, holders = terms[kept], holders[kept]
            found = corpus.postings.find(terms)
        weights = rarity(holders, self.size)
        weights /= weights.sum() or 1
        lengths = corpus.header.values[found.rows, Header.LENGTH]
        usual_length = max(1, corpus.total_length / len(corpus))
        damping = lengths * (BM25_K * BM25_B / usual_length) + BM25_K * (1 - BM25_B)
        gains = weights[found.terms] * (BM25_K + 1) * found.counts / (found.counts + damping)

        self.terms, self.found, self.holders, self.weights = terms, found, holders, weights
        self.bm25 = np.bincount(found.rows, gains, self.size)
        self.matched = np.bincount(found.rows, 1 << found.terms, self.size).astype("<u4")

    def _match_pairs(self) -> None:
        terms = np.array(self.reading.pairs, np.uint32)
        found = self.corpus.postings.find(terms)
        weights = rarity(np.bincount(found.terms, minlength=len(terms)), self.size)
        self.pairs = np.bincount(found.rows, weights[found.terms], self.size) / (weights.sum() or 1)

    def _match_meaning(self) -> None:
        corpus = self.corpus
        embedded = corpus.first_passage.values > 0
        if self.query.vector is None:
            embedded[:] = False
        # Without a vector, a row gets the cosine that is usual for how well its words match.
        self.cosine = np.where(embedded, -1, 0.15 + 0.6 * np.sqrt(self.bm25)).astype(np.float32)
        if self.query.vector is not None:
            similar = cosines(quantized(self.query.vector[None]), corpus.passages.values)[0]
            np.maximum.at(self.cosine, corpus.passage_row.values, similar)
        self.cosine[0] = 0

    def days_off(self, rows: Rows | slice) -> Floats:
        """How many days each row was said before (-) or after (+) the nearest period asked for."""
        at = self.corpus.at.values[rows]
        nearest = np.full(len(at), np.inf)
        for period in self.reading.periods:
            off = (at - at.clip(period.start.timestamp(), period.end.timestamp())) / DAY
            nearest = np.where(abs(off) < abs(nearest), off, nearest)
        return nearest

    def mentions_period(self, rows: Rows | slice) -> NDArray[np.bool_]:
        header = self.corpus.header.values
        starts, ends = header[rows, Header.FROM], header[rows, Header.UNTIL]
        overlaps = np.zeros(len(starts), bool)
        for period in self.reading.periods:
            start, end = period.start.timestamp() / 3600, period.end.timestamp() / 3600
            # "Last year" overlaps every day of that year, and tells nothing of any.
            overlaps |= (starts < end) & (ends > start) & (ends - starts < 10 * (end - start))
        return overlaps

    def candidates(self, count: int) -> Rows:
        """The rows that deserve a closer look, best first."""
        corpus, reading = self.corpus, self.reading
        own = 0.6 * self.bm25 / max(self.bm25.max(), 0.3) + 0.3 * self.pairs + 1.5 * self.cosine
        rough = own + 0.35 * own[corpus.before.values] + 0.15 * own[corpus.after.values]
        rough += (corpus.before.values == 0) * (0.25 * own)
        rough += 0.12 * np.log1p(np.minimum(corpus.header.values[:, Header.LENGTH], 15))
        worded = corpus.header.values[:, Header.CUES]
        rough += 0.15 * (worded >> CUES.index("self") & 1)
        if "asks_advice" in reading.cues:
            rough += 0.4 * (worded >> CUES.index("taste") & 1)
        if any(reading.voices):
            rough += (0.4 * np.array(reading.voices))[corpus.voice.values]
        if reading.periods:
            everything = slice(None)
            rough += 0.8 * np.maximum(
                1 / (1 + abs(self.days_off(everything)) / 5), self.mentions_period(everything)
            )
        rough[0] = -np.inf
        if self.query.until is not None:
            rough[corpus.at.values > self.query.until] = -np.inf
        best = rough.argpartition(max(0, self.size - count))[-count:]
        best = best[np.lexsort((best, rough[best]))[::-1]]
        return best[np.isfinite(rough[best])]
