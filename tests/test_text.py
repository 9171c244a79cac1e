import pytest

from hookscope.text import local_time, visible


@pytest.mark.parametrize("keep_lines", [False, True])
def test_characters_that_can_spell_out_unseen_text_are_escaped(keep_lines):
    text = "Ñ\U000e0000\U000e0041\U000e007f\U000e01ef\u202e😀"
    assert visible(text, keep_lines=keep_lines) == r"Ñ\U000e0000\U000e0041\U000e007f\U000e01ef\u202e😀"


@pytest.mark.parametrize(
    ("epoch_ms", "month"), [(-15_000_000_000, "1969-07"), (95_633_000_000_000, "5000-06")]
)
def test_a_time_beyond_the_years_that_windows_knows(epoch_ms, month):
    assert local_time(epoch_ms).startswith(month)
