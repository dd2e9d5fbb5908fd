"""The signs of whether an index holds anything relevant to a query at all."""

import math
from typing import Any

from recall.search.scan import Floats, Scan


def relevance_signals(scan: Scan, signals: dict[str, Any], merits: Floats) -> dict[str, Any]:
    best = merits.argmax()
    return {
        # The more entries there are, the better the best of them matches by chance.
        "entries": math.log(scan.size) / 6,
        "no_words": not scan.reading.words,
        "meaning": signals["meaning_best"],
        "meaning_of_first": signals["meaning"][best],
        "words": math.sqrt(scan.bm25.max()),
        "words_of_first": math.sqrt(signals["words"][best]),
        "pairs": math.sqrt(signals["pairs"].max()),
        "taste_for_advice": signals["taste_for_advice"][best],
        "speaker_meant": signals["speaker_meant"][best],
        "period": signals["said_near"][best],
    }
