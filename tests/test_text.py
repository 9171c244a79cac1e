import pytest

from hookscope.text import visible


@pytest.mark.parametrize("keep_lines", [False, True])
def test_characters_that_can_spell_out_unseen_text_are_escaped(keep_lines):
    text = "Ñ\U000e0000\U000e0041\U000e007f\U000e01ef\u202e😀"
    assert visible(text, keep_lines=keep_lines) == r"Ñ\U000e0000\U000e0041\U000e007f\U000e01ef\u202e😀"
