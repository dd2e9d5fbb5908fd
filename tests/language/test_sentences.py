from language.sentences import sentences


def test_titles_and_decimals_end_no_sentence_and_a_gap_is_in_none():
    text = " Dr. Wu paid 3.50!  Really?\n\n[…] 好的。再见[…]"

    found = [text[start:end] for start, end in sentences(text)]

    assert found == ["Dr. Wu paid 3.50!", "Really?", "好的。", "再见"]
