"""The second pass: what the ranker knows of each candidate. Every signal is near the range 0..1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from language.digest import CUES, Header, quantized
from recall.search.scan import MOST_WORDS, Floats, Rows, Scan, cosines

Signals = Iterator[tuple[str, Any]]

REACH = 4  # neighbours on each side
USUAL_COMMONPLACE = 0.5
MESSAGE_CUES = [cue for cue in CUES if not cue.startswith(("asks_", "chinese"))]
_CUE_BITS = np.array([CUES.index(cue) for cue in MESSAGE_CUES])[:, None]


class Candidates:
    def __init__(self, scan: Scan, rows: Rows) -> None:
        corpus = scan.corpus
        self.scan, self.corpus, self.rows = scan, corpus, rows
        # The rows around each candidate, in the order said; the candidate is at REACH.
        self.around = around = np.empty((2 * REACH + 1, len(rows)), np.intp)
        around[REACH] = rows
        for step in range(REACH):
            around[REACH - step - 1] = corpus.before.values[around[REACH - step]]
            around[REACH + step + 1] = corpus.after.values[around[REACH + step]]
        # A turn is a burst of messages by one speaker. The prompt is what it answers.
        changes = np.zeros(around.shape, np.int8)
        voices = corpus.voice.values[around]
        differs = voices[1:] != voices[:-1]
        changes[REACH + 1 :] = differs[REACH:].cumsum(axis=0)
        changes[:REACH] = -differs[:REACH][::-1].cumsum(axis=0)[::-1]
        self.turn, self.prompt, self.reply = changes == 0, changes == -1, changes == 1
        self.asking = corpus.has_cue("question", around) > 0
        self.header = corpus.header.values[rows]

    def signals(self) -> dict[str, Any]:
        """Each signal by name: a value for each candidate, or one for them all."""
        parts = (
            self._words,
            self._covers,
            self._meaning,
            self._episode,
            self._hop,
            self._dates,
            self._wording,
        )
        return {name: value for part in parts for name, value in part()}

    def _words(self) -> Signals:
        scan, rows = self.scan, self.rows
        bm25 = scan.bm25[self.around]
        best = max(scan.bm25.max(), 0.05)
        yield "words", bm25[REACH]
        yield "words_of_best", bm25[REACH] / best
        yield "words_best", best
        yield "pairs", scan.pairs[rows]
        yield "pairs_of_best", scan.pairs[rows] / max(scan.pairs.max(), 0.05)

    def _covers(self) -> Signals:
        """The share of the query's words, by weight, in the candidate and the rows around it."""
        scan = self.scan
        matched = scan.matched[self.around]
        own, either = matched[REACH], np.bitwise_or.reduce
        earlier = either(matched[:REACH])
        with_own = {
            "cover_window": either(matched),
            "cover_near": either(matched[REACH - 2 : REACH + 3]),
            "cover": own,
            "cover_first": own & ~earlier,
        }
        sets = with_own | {
            "cover_beyond_lead": own & ~scan.matched[scan.lead],
            "cover_earlier": earlier,
            "cover_before": matched[REACH - 1] & ~own,
            "cover_after": matched[REACH + 1] & ~own,
            "cover_turn": either(matched * self.turn) & ~own,
            "cover_prompt": either(matched * self.prompt) & ~own,
            "cover_asked": either(matched * (self.prompt & self.asking)),
            "cover_reply": either(matched * self.reply),
        }
        bits = np.unpackbits(np.array([*sets.values()], "<u4").view(np.uint8), bitorder="little")
        covers = bits.reshape(-1, MOST_WORDS)[:, : len(scan.weights)] @ scan.weights
        covers = covers.reshape(len(sets), -1)
        covers[: len(with_own)] = np.maximum(covers[: len(with_own)], scan.translated[self.rows])
        yield from zip(sets, covers / max(covers[0].max(), 0.2), strict=True)

    def _meaning(self) -> Signals:
        scan = self.scan
        cosine = scan.cosine[self.around]
        own = cosine[REACH]
        best = own.max()
        yield "meaning", own
        yield "meaning_of_best", np.exp(6 * (own - best))
        yield "meaning_best", best
        # Where there is no neighbour, the candidate stands in for it.
        near = np.where(self.around > 0, cosine, own)
        yield "meaning_before", near[REACH - 1]
        yield "meaning_after", near[REACH + 1]
        yield "meaning_turn", (near * self.turn).max(axis=0)
        yield "meaning_prompt", np.maximum((near * self.prompt).max(axis=0) - own, 0)
        yield "meaning_window", near.max(axis=0)
        yield "meaning_window_mean", near.sum(axis=0) / len(near)

    def _episode(self) -> Signals:
        scan, corpus, rows = self.scan, self.corpus, self.rows
        # The candidates' episodes are numbered from 1, and all the others share 0.
        numbers = np.zeros(corpus.episodes, np.intp)
        numbers[corpus.episode.values[rows]] = np.arange(1, len(rows) + 1)
        episodes = numbers[corpus.episode.values[rows]]
        shape = len(rows) + 1, len(scan.weights)
        cells = numbers[corpus.episode.values[scan.found.rows]] * shape[1] + scan.found.terms
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        matches = ((counts / (counts + 1.0)) @ scan.weights)[episodes]
        yield "episode_words", matches / max(matches.max(), 0.1)

        cosine, match = scan.cosine[rows], (scan.match[rows] + scan.prior[rows]).astype(np.float32)
        best_cosine, best_match = np.full((2, shape[0]), -1, np.float32)
        np.maximum.at(best_cosine, episodes, cosine)
        np.maximum.at(best_match, episodes, match)
        yield "episode_meaning", best_cosine[episodes] - cosine.max()
        yield "episode_peak", match - best_match[episodes]
        yield "episode_crowd", np.log(np.bincount(episodes)[episodes]) / 3

    def _hop(self) -> Signals:
        """Likeness to the lead, which finds what it refers to."""
        scan, corpus, rows = self.scan, self.corpus, self.rows
        firsts = corpus.first_passage.values[rows]
        passages, embedded = corpus.passages.values[firsts], firsts > 0
        lead = corpus.passages.values[corpus.first_passage.values[scan.lead]]
        like_lead, like_all = cosines(np.array([lead, quantized(corpus.passage_sum)]), passages)
        # Two blank vectors, of rows not embedded yet, would count as identical.
        yield "hop_meaning", like_lead * embedded
        yield "hop_words", scan.hop[rows]
        episodes = corpus.episode.values
        yield "hop_episode", (episodes[rows] == episodes[scan.lead]) & (rows != scan.lead)
        yield "commonplace", np.where(embedded, like_all, USUAL_COMMONPLACE)

    def _dates(self) -> Signals:
        scan = self.scan
        off = scan.days_off[self.rows]
        yield "said_then", off == 0
        yield "said_soon_after", (off >= 0) / (1 + abs(off) / 5)
        yield "said_near", 1 / (1 + abs(off) / 15)
        yield "mentions_then", scan.names_period[self.rows]

    def _wording(self) -> Signals:
        reading, corpus = self.scan.reading, self.corpus
        cues = dict(zip(MESSAGE_CUES, self.header[:, Header.CUES] >> _CUE_BITS & 1, strict=True))
        yield from cues.items()
        when, advice = "asks_when" in reading.cues, "asks_advice" in reading.cues
        voices = corpus.voice.values[self.rows]
        # A named speaker may be another person, whom a query about others is as likely to mean.
        about_self = "self" in reading.cues
        serves = [not is_user and (about_self or not name) for is_user, name in corpus.voices]
        meant = np.array(reading.voices)[voices]
        pointed = any(reading.voices)
        advice = advice and not pointed
        yield "asks_when", when
        yield "asks_advice", advice
        yield "asks_speaker", pointed
        yield "time_for_when", cues["time"] * when
        yield "taste_for_advice", cues["taste"] * cues["self"] * advice
        is_user = np.array([voice.is_user for voice in corpus.voices])[voices]
        yield (
            "about_asker",
            np.where(is_user, cues["self"], cues["other"] > cues["self"]) * about_self,
        )
        yield "about_another", cues["self"] * ~is_user * (about_self and not pointed)
        yield "speaker_meant", meant
        yield "speaker_other", (meant == 0) & pointed
        yield "assistant", np.array(serves)[voices] & (not pointed)
        lengths = self.header[:, Header.LENGTH]
        yield "length", np.log1p(np.minimum(lengths, 60)) / 4
        yield "brief", 1 / (1 + lengths)
        yield "opens_episode", self.around[REACH - 3] == 0
        yield "answers", self.asking[REACH - 1]
        yield "novelty", corpus.novelty.values[self.rows]


def table(signals: dict[str, Any], count: int) -> Floats:
    """A row for each candidate, a column for each signal."""
    values: NDArray[np.float32] = np.empty((len(signals), count), np.float32)
    for row, value in enumerate(signals.values()):
        values[row] = value
    return values.T
