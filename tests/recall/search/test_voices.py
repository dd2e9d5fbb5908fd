from recall.search.voices import addressed, voice


def test_names_come_in_one_order_in_every_process():
    names = ["Ada", "Bob", "Carl", "Dan", "Flo", "Greg"]
    voices = [voice("user", name) for name in names]

    found, _ = addressed(f"What did {', '.join(reversed(names))} say?", frozenset(), voices)

    assert list(dict.fromkeys(found)) == [name.lower() for name in names]
