import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.content.diff import first_difference
from tests.support.seeding import put, request_with


@pytest.fixture
def compared(workspace, cli):
    def compare(left, right, left_headers=(), right_headers=()):
        sides = (request_with(left, left_headers), request_with(right, right_headers))
        return cli.json("compare", *(put(workspace, side, "inbox") for side in sides))[0]

    return compare


def rows(pairs):
    return [tuple(pair.values()) for pair in pairs]


def test_fields_keep_their_tokens(compared):
    found = compared(
        b'{"id":1152921506151679042,"t":1180.00,"s":"\\u00f1","a":1,"a":2,"x.y":[1,{"k":true}],"gone":{"z":0}}',
        '{"t":1180,"id":1152921506151679043,"s":"ñ","a":1,"a":3,"x.y":[1,{"k":"true"},[]]}'.encode(),
    )
    assert rows(found["body"]) == [
        ("reordered", "$", "id, t, s, a, x.y", "t, id, s, a, x.y"),
        ("changed", "id", "1152921506151679042", "1152921506151679043"),
        ("respelled", "t", "1180.00", "1180"),
        ("respelled", "s", '"\\u00f1"', '"ñ"'),
        ("changed", "a", "2", "3"),
        ("changed", '["x.y"][1].k', "true", '"true"'),
        ("only_right", '["x.y"][2]', None, "[]"),
        ("only_left", "gone", '{"z":0}', None),
    ]
    assert (found["summary"], found["first_difference"]) == ("The bodies differ in 5 fields.", 2)


def test_headers_are_matched_by_name_and_turn(compared):
    left = [("X-A", "1"), ("x-a", "2"), ("Case", "v"), ("Gone", "")]
    found = compared(b"", b"", left, [("case", "v"), ("X-A", "1"), ("x-a", "3"), ("New", "\x1b")])
    assert rows(found["headers"]) == [
        ("changed", "x-a", "2", "3"),
        ("respelled", "Case / case", "v", "v"),
        ("only_left", "Gone", "", None),
        ("only_right", "New", None, "␛"),
    ]
    assert (found["summary"], found["first_difference"]) == ("The bodies are identical, byte for byte.", None)


def test_the_same_json_in_another_spelling(compared):
    assert "same JSON, written in two ways" in compared(b'{"a":[1]}', b'{ "a": [ 1 ] }\n')["summary"]
    found = compared(b"[1]", gzip.compress(b"[1]"), (), [("Content-Encoding", "gzip")])
    assert "once they are decompressed" in found["summary"]


def test_invisible_characters_are_shown(compared, cli):
    found = compared("ñ\na b\r\nc".encode(), "ñ\na\u2003b\nnew\nc".encode())
    assert [pair["change"] for pair in found["body"]] == ["changed", "only_right"]
    output = cli("compare", 1, 2).stdout.splitlines()
    assert output[1:5] == [
        "The first difference is at byte offset 4 (line 2, column 2).",
        "  #1  ñ↵a·b←↵c  (0x20, space)",
        "  #2  ñ↵a\\u2003b↵new↵c  (0xe2)",
        "         ^",
    ]


def test_a_difference_inside_a_character_or_at_the_end(compared, cli):
    compared("añ".encode(), "aú".encode())
    assert "#1  añ  (0xb1)\n  #2  aú  (0xba)\n       ^" in cli("compare", 1, 2).stdout
    compared(b"a", b"a\n")
    assert "#3  a  (end of the body)\n  #4  a↵  (0x0a, line feed)" in cli("compare", 3, 4).stdout


def test_a_long_value_is_shown_where_it_differs(compared):
    [pair] = compared(*(json.dumps(["x" * 5000 + end]).encode() for end in "ab"))["body"]
    assert (pair["left"][-3:], pair["right"][-3:]) == ('xa"', 'xb"')


@pytest.mark.parametrize("depth", [400, 100_000])
def test_deep_nesting(compared, depth):
    found = compared(*(b"[" * depth + value + b"]" * depth for value in (b"1", b"2")))
    assert (found["first_difference"], found["body_differences"]) == (depth, 1)


def test_many_differences_are_counted_and_few_are_listed(compared):
    found = compared(*(json.dumps([value] * 3000).encode() for value in (1, 2)))
    assert (len(found["body"]), found["body_differences"]) == (500, 3000)


def test_large_json_is_compared_where_it_differs(compared):
    lines = [{"n": number, "ok": True} for number in range(50_000)]
    left = json.dumps({"a.b": {"lines": lines}, "gone": lines}, indent=1)
    lines[40_000]["ok"] = False
    found = compared(left.encode(), json.dumps({"a.b": {"lines": [*lines, 0]}}).encode())
    assert [row[:2] for row in rows(found["body"])] == [
        ("changed", '["a.b"].lines[40000].ok'),
        ("only_right", '["a.b"].lines[50000]'),
        ("only_left", "gone"),
    ]


def test_large_json_that_differs_only_in_spacing_is_the_same(compared):
    for value in (["x" * 200_000], "x" * 200_000):
        found = compared(json.dumps(value).encode(), json.dumps(value, indent=1).encode() + b"\n")
        assert "same JSON" in found["summary"]


def test_too_many_lines_are_compared_byte_by_byte(compared):
    found = compared(b"\n" * (3 << 20), b"\n" * (3 << 20) + b"b")
    assert found["first_difference"] == 3 << 20
    assert "too large to compare in full" in found["summary"]


def test_a_missing_delivery(cli):
    assert "no delivery #1" in cli("compare", 1, 2, status=1).stderr


@given(st.integers(0, 140_000), st.binary(max_size=4), st.binary(max_size=4))
def test_all_before_the_first_difference_is_equal(length, one, other):
    left, right = b"x" * length + one, b"x" * length + other
    offset = first_difference(left, right)
    assert (offset is None) == (left == right)
    if offset is not None:
        assert left[:offset] == right[:offset]
        assert left[offset : offset + 1] != right[offset : offset + 1]
