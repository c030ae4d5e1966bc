"""How bytes become text, and which files an output may be written over."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg import JointNLGError
from jointnlg.outputs import GIF, PNG, SVG, check_output, json_lines, stamped
from jointnlg.storage import one_command, read_text


def said(cli, path, *more):
    status, out, err = cli("corpus", "annotate", path, *more)
    return status, [json.loads(line)["text"] for line in out.splitlines()], err


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=30)
    | st.sampled_from(["Ã©", "┌─┐" * 40, "😀 ££", "# coding: cp1252\né"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_is_read_as_it_is_however_odd(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "unicode.txt"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("text", "encoding", "garbled"),
    [
        ("идите прямо", "cp1251", "èäèòå"),
        ("pass the crêperie", "mac-roman", None),  # a byte that Windows-1252 lacks
        ("zur Tür", "mac-roman", "TŸr"),
        ("zur Tür", "cp1252", "Tür"),
        ("zur Tür", "utf-16-le", None),
        ("turn left", "utf-16-be", None),
    ],
)
def test_other_encodings_get_a_word_and_a_way_out(cli, caplog, tmp_path, text, encoding, garbled):
    (path := tmp_path / "lines.txt").write_bytes(f"stop\r\n{text}\r\n".encode(encoding))
    status, _, err = said(cli, path)
    if garbled:
        (note,) = caplog.messages
        assert all(part in note for part in ("Windows-1252", "line 2", garbled, "--encoding"))
    else:
        assert (status, "--encoding" in err) == (2, True)
    caplog.clear()
    assert said(cli, path, "--encoding", encoding) == (0, ["stop", text], "")
    assert not caplog.messages


def test_a_named_encoding_leaves_unicode_alone_and_finds_the_odd_line(cli, tmp_path):
    (path := tmp_path / "lines.txt").write_text("zur Tür\n", "utf-8")
    assert said(cli, path, "--encoding", "cp1251")[1] == ["zur Tür"]
    path.write_bytes("zur Tür\nstop\n".encode() + "zur Tür\n".encode("cp1252"))
    assert "see line 3" in said(cli, path, "--encoding", "utf-8")[2]
    for name in ("klingon", "base64", ""):
        assert "unknown --encoding" in said(cli, path, "--encoding", name)[2]


@pytest.mark.parametrize(
    ("kind", "own", "other"),
    [
        (GIF, b"GIF89a..", b"GIFTS,PRICE\n"),
        (PNG, b"\x89PNG\r\n\x1a\n", b"GIF89a.."),
        (SVG, b'<?xml version="1.0"?>\n<!DOCTYPE svg>', b'<?xml version="1.0"?>\n<examples/>'),
        (stamped("tables"), b'{"format": "jointnlg.tables"}', b'{"format": "jointnlg.policy"}'),
        (json_lines("a", "b"), b'{"b":1,"a":2}\n', b'{"a":1,"b":2}\n{"a":1,"b":2,"note":3}\n'),
        (json_lines("a"), b"", b"[1]\n"),
    ],
)
def test_only_a_file_of_another_format_needs_replace(tmp_path, kind, own, other):
    (path := tmp_path / "out").write_bytes(own)
    check_output(path, kind, False)
    path.write_bytes(other)
    check_output(path, kind, True)
    with pytest.raises(JointNLGError, match="add --replace"):
        check_output(path, kind, False)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_name_and_in_any_order(tmp_path, link):
    (path := tmp_path / "a").write_text("GIF89a")
    link(path, other := tmp_path / "b")
    with pytest.raises(JointNLGError, match="is an input"):
        check_output(other, GIF, True, [None, path])
    steps = [lambda: read_text(path), lambda: check_output(other, GIF, True)]
    for first, second in (steps, steps[::-1]):
        with one_command():
            first()
            with pytest.raises(JointNLGError, match="is an input"):
                second()


def test_an_inputs_folder_takes_outputs_and_keeps_its_own_files(tmp_path):
    (tmp_path / "config.toml").write_text("seed = 0")
    for name in ("curve.png", "route.png"):
        (tmp_path / name).write_bytes(b"\x89PNG\r\n")
    check_output(tmp_path / "route.png", PNG, False, [tmp_path])
    for name in ("curve.png", "config.toml"):
        with pytest.raises(JointNLGError, match="never replaced"):
            check_output(tmp_path / name, PNG, True, [tmp_path])


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    for path, cause in ((tmp_path, "a folder"), (tmp_path / "a/b", "Make the folder")):
        with pytest.raises(JointNLGError, match=cause):
            check_output(path, PNG, True)
    with one_command():
        check_output(tmp_path / "both", PNG, True)
        with pytest.raises(JointNLGError, match="two outputs"):
            check_output(tmp_path / "both", GIF, True)
