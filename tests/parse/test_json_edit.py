from agentguard.parse.json_edit import appended, removed


def test_comments_and_line_ends_outlast_an_edit():
    text = '{\r\n  // shared\r\n  "a": [1] /* kept */\r\n}\r\n'
    added = appended(text, [], True, "b")
    assert added == '{\r\n  // shared\r\n  "a": [1],\r\n  "b": true /* kept */\r\n}\r\n'
    assert removed(added, ["b"]) == text


def test_a_comment_in_an_empty_object_stays():
    assert appended("{\n  // none yet\n}", [], 1, "a") == '{\n  // none yet\n  "a": 1\n}'


def test_of_two_equal_keys_the_later_is_edited():
    assert removed('{"a": 1, "b": 2, "a": 3}', ["a"]) == '{"a": 1, "b": 2}'
