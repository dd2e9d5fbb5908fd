from uuid import uuid4

import pytest
from cryptography.exceptions import InvalidTag
from hypothesis import given
from hypothesis import strategies as st

from core.sealing import Sealer, new_key

KEY, OWNER = new_key(), uuid4()


@given(st.binary())
def test_what_is_sealed_opens_and_never_looks_the_same_twice(data):
    sealer = Sealer(KEY, OWNER)
    first, second = (sealer.seal(data, b"row", b"column") for _ in range(2))

    assert first != second
    assert sealer.unseal(first, b"row", b"column") == data


@pytest.mark.parametrize(
    ("sealer", "row", "column"),
    [
        (Sealer(new_key(), OWNER), b"row", b"column"),
        (Sealer(KEY, uuid4()), b"row", b"column"),
        (Sealer(KEY, OWNER), b"another", b"column"),
        (Sealer(KEY, OWNER), b"row", b"another"),
    ],
)
def test_a_value_opens_nowhere_else(sealer, row, column):
    sealed = Sealer(KEY, OWNER).seal(b"words", b"row", b"column")

    with pytest.raises(InvalidTag):
        sealer.unseal(sealed, row, column)
