import pytest

from hookscope.masking.masker import Masker
from hookscope.masking.structures import with_each_text


@pytest.mark.parametrize("text", ["password=hunter2xyz", '{"password":"hunter2xyz"}'])
def test_a_text_is_masked_as_it_would_be_alone(text):
    masked = with_each_text(['an open "quote', (text,)], Masker().data, spared=bytes)
    assert masked == ['an open "quote', (text.replace("hunter2xyz", "REDACTED"),)]
