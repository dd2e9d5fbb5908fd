from hypothesis import given
from hypothesis import strategies as st

from keepwell.turns import latest_turn

ROLES = st.sampled_from(["user", "assistant", "tool", "system"])


@given(st.lists(ROLES), st.integers(1, 3), st.lists(st.sampled_from(["assistant", "tool"])))
def test_the_latest_turn_holds_nothing_from_before_the_last_reply(history, asked, after):
    roles = [*history, "assistant", *["user"] * asked, *after]
    messages = [{"role": role, "id": number} for number, role in enumerate(roles)]
    start = len(history) + 1

    assert latest_turn(messages) == (messages[start : start + asked], messages[start + asked :])
