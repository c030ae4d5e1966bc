"""How bytes become text, and which files an output may be written over."""

import inspect
import io
import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

import jointnlg
from jointnlg import JointNLGError, Run, acts
from jointnlg.core.outputs import check_output, marked_line
from jointnlg.core.plotting import image
from jointnlg.core.storage import one_command, read_text, write_json
from jointnlg.render.pictures import as_gif, as_png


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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("separator", ["\n", ","])
def test_a_late_accent_is_read(tmp_path, encoding, separator):
    text = f"turn left{separator}" * 50_000 + "Go to the café"
    (path := tmp_path / "late.txt").write_bytes(text.encode(encoding))
    assert read_text(path)[-14:] == "Go to the café"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Idź prosto do końca korytarza.", "cp1250"),
        ("идите прямо", "cp1251"),
        ("Die Tür zum Büro kostet £20.", "cp1252"),
        ("don\u2019t panic", "cp1252"),
        ("less than £20", "cp1252"),
        ("a naïve guess", "cp1252"),
        ("στρίψτε αριστερά", "cp1253"),
        ("Stop at the café by the stairs.", "mac-roman"),
        ("在门口向左转", "gb18030"),
        ("zur Tür", "utf-16-le"),
        ("turn left", "utf-16-be"),
    ],
)
def test_a_table_with_one_foreign_row_keeps_its_letters(tmp_path, caplog, text, encoding):
    table = "speaker,text\n" + "a,Walk past the plant.\n" * 40 + f"b,{text}\n"
    (path := tmp_path / "table.csv").write_bytes(table.encode(encoding))
    assert read_text(path) == table
    assert not caplog.messages


def test_python_takes_an_encoding_for_one_call(tmp_path):
    rows = "".join(f"f(a={n}),Поезд {n} уже здесь.\n" for n in range(5))
    (path := tmp_path / "t.csv").write_text(f"act,text\n{rows}", "cp866")  # which is never guessed
    assert acts.train(path, "lookup", encoding="cp866").generate("f(a=9)") == ["Поезд 9 уже здесь."]
    assert "Поезд" not in read_text(path)


def test_every_function_that_reads_text_takes_an_encoding():
    for function in (
        *(jointnlg.train, jointnlg.compare, jointnlg.sweep, jointnlg.follow, jointnlg.benchmark),
        *(Run.evaluate, Run.instruct, Run.guide, Run.naturalness),
        *(acts.train, acts.score, acts.Model.evaluate),
    ):
        assert "encoding" in inspect.signature(function).parameters
        assert hasattr(function, "__wrapped__")  # by `checked`, which puts it to use


def test_a_named_encoding_leaves_unicode_alone_and_finds_the_odd_line(cli, tmp_path):
    (path := tmp_path / "lines.txt").write_text("zur Tür\n", "utf-8")
    assert said(cli, path, "--encoding", "cp1251")[1] == ["zur Tür"]
    path.write_bytes("zur Tür\nstop\n".encode() + "zur Tür\n".encode("cp1252"))
    assert "see line 3" in said(cli, path, "--encoding", "utf-8")[2]
    for name in ("klingon", "base64", ""):
        assert "unknown encoding" in said(cli, path, "--encoding", name)[2]


def needs_replace(path, content, kind):
    path.write_bytes(content)
    check_output(path, kind, True)
    try:
        check_output(path, kind, False)
    except JointNLGError as error:
        return "add --replace" in str(error)
    return False


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_only_our_own_unchanged_figure_is_replaced(tmp_path, suffix):
    figure, path, theirs = Figure(figsize=(1, 1)), tmp_path / f"a.{suffix}", io.BytesIO()
    figure.text(0, 0, "jointnlg.curves")
    figure.savefig(theirs, format=suffix, metadata={"Title": "jointnlg.curves"})
    ours = image(figure, suffix, "curves")
    assert ours == image(figure, suffix, "curves")
    assert not needs_replace(path, ours, "curves")
    assert needs_replace(path, ours, "diagram")
    assert needs_replace(path, theirs.getvalue(), "curves")
    assert needs_replace(path, theirs.getvalue() + ours, "curves")
    assert needs_replace(path, ours + b"<!-- edited -->", "curves")


def test_a_marked_picture_is_still_a_sound_one(tmp_path):
    red = Image.new("RGB", (4, 4), "red")
    for content, kind, key in (
        (as_png(red), "picture", "Software"),
        (as_gif([(red, 100)]), "animation", "comment"),
        (image(Figure(figsize=(1, 1)), "png"), "figure", "Software"),
    ):
        with Image.open(io.BytesIO(content)) as opened:
            assert f"jointnlg.{kind} " in str(opened.info[key])
            opened.verify()
        assert not needs_replace(tmp_path / "a", content, kind)


def test_json_lines_are_replaced_only_if_all_are_ours_and_unchanged(tmp_path):
    path, ours = tmp_path / "a.jsonl", marked_line("outputs", {"text": "é", "p": 0.1}).encode()
    assert not needs_replace(path, ours * 2, "outputs")
    assert not needs_replace(path, b"", "outputs")
    assert needs_replace(path, ours, "success")
    for theirs in (
        b'{"text": "mine", "p": 0.1}\n',
        b"a note\n",
        b"[1]\n",
        ours.replace(b"0.1", b"0.2"),
        ours.replace(b"{", b'{"rating": 5, '),
    ):
        assert needs_replace(path, ours + theirs + ours, "outputs")


def test_a_json_document_is_known_by_its_stamp(tmp_path):
    write_json(path := tmp_path / "a.json", "tables", 1, {})
    ours = path.read_bytes()
    assert not needs_replace(path, ours, "tables")
    assert needs_replace(path, ours.replace(b"tables", b"policy"), "tables")
    assert needs_replace(path, ours + b"my notes\n", "tables")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_name_and_in_any_order(tmp_path, link):
    (path := tmp_path / "a").write_text("GIF89a")
    link(path, other := tmp_path / "b")
    with pytest.raises(JointNLGError, match="is an input"):
        check_output(other, "animation", True, [None, path])
    steps = [lambda: read_text(path), lambda: check_output(other, "animation", True)]
    for first, second in (steps, steps[::-1]):
        with one_command():
            first()
            with pytest.raises(JointNLGError, match="is an input"):
                second()


def test_a_runs_folder_takes_outputs_and_keeps_its_own_files(tmp_path):
    jointnlg.train("hmm", episodes=1, out=(run := tmp_path / "run"))
    for path in run.iterdir():
        for kind in ("curves", "tables"):
            with pytest.raises(JointNLGError, match="part of a run"):
                check_output(path, kind, True)
    (run / "route.png").write_bytes(as_png(Image.new("RGB", (4, 4))))
    check_output(run / "route.png", "picture", False, [run])
    (tmp_path / "config.toml").write_text("seed = 0")  # a user's own, which makes no run
    copy = shutil.copy(run / "curve.png", tmp_path)
    check_output(copy, "curves", True)
    with pytest.raises(JointNLGError, match="in an input's folder"):
        check_output(copy, "curves", True, [tmp_path])


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    for path, cause in ((tmp_path, "a folder"), (tmp_path / "a/b", "Make the folder")):
        with pytest.raises(JointNLGError, match=cause):
            check_output(path, "picture", True)
    with one_command():
        check_output(tmp_path / "both", "picture", True)
        with pytest.raises(JointNLGError, match="two outputs"):
            check_output(tmp_path / "both", "animation", True)
