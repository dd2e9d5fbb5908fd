"""The signs of whether an index holds anything relevant to a query at all."""

import math
from typing import Any

from recall.search.scan import Floats, Scan


def relevance_signals(scan: Scan, signals: dict[str, Any], merits: Floats) -> dict[str, Any]:
    first = merits.argmax()
    meaning = signals["meaning"]
    return {
        # The more entries there are, the better the best of them matches by chance.
        "entries": math.log(scan.size) / 6,
        "small_talk": "asks_nothing" in scan.reading.cues,
        "no_words": not scan.reading.words,
        "about_self": "self" in scan.reading.cues,
        "meaning": meaning[first],
        # Greetings and other scraps are a little like everything.
        "solid_meaning": (meaning * (1 - signals["brief"])).max(),
        "words": math.sqrt(scan.bm25.max()),
        "pairs": math.sqrt(signals["pairs"].max()),
        "merit": merits[first] / 10,
        "self": signals["self"][first],
        "taste_for_advice": signals["taste_for_advice"][first],
        "speaker_meant": signals["speaker_meant"][first],
        "period": signals["said_near"][first],
    }
