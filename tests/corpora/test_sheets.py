import json
from collections import Counter

import pytest
import trains
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from jointnlg import JointNLGError
from jointnlg.acts.readers import read_data
from jointnlg.corpora.sheets import read_rows

ROWS = [{"act": "f(a=1;b=é)", "text": 'One, "é".'}, {"act": "g()", "text": "Two"}]
CLEAN = 'act,text\nf(a=1;b=é),"One, ""é""."\ng(),Two\n'


def cells(path, required=("act", "text")):
    return [row.cells for row in read_rows(path, required)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"My corpus, 2nd draft\n\n{CLEAN}\n,\n".encode(),
        'TEXT ;Note; Act;\n"One, ""é"".";;"f(a=1;b=é)";\n;;;\nTwo;x;g();'.encode(),
        'act\ttext\nf(a=1;b=é)\tOne, "é".\ng()\tTwo'.encode(),
        '"act"\t"text"\n"f(a=1;b=é)"\t"One, ""é""."\ng()\tTwo'.encode(),
        "\n\n".join(map(json.dumps, ROWS)).encode(),
        json.dumps(ROWS, indent=1).encode(),
        "\n".join(json.dumps(row, indent=1) for row in ROWS).encode(),
    ],
    ids=range(11),
)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert cells(tmp_path / "t.csv") == ROWS


def test_every_sheet_of_a_workbook_with_the_header_is_read(tmp_path):
    book = Workbook()
    book.active.append(["notes"])
    for row in ROWS:
        sheet = book.create_sheet()
        for line in (["A title"], [], [None, "Text", "Act"], [None, row["text"], row["act"]]):
            sheet.append(line)
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == ROWS


def test_hidden_sheets_are_left_out_and_line_breaks_are_spaces(tmp_path, caplog):
    book = Workbook()
    for title, state in (("Now", "visible"), ("Old", "hidden"), ("Older", "veryHidden")):
        sheet = book.create_sheet(title)
        sheet.sheet_state = state
        sheet.append(["act", "text"])
        sheet.append([title, "One_x000D_\ntwo"])
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == [{"act": "Now", "text": "One two"}]
    assert caplog.messages == [
        f"t.xlsx: the sheet {title!r} is hidden, and is left out." for title in ("Old", "Older")
    ]


def test_a_workbook_with_a_damaged_byte_is_read_whole_or_called_damaged(tmp_path):
    book, path = Workbook(), tmp_path / "t.xlsx"
    for row in ROWS:
        sheet = book.create_sheet()
        sheet.append(["act", "text"])
        sheet.append([row["act"], row["text"]])
    book.save(path)
    data, refusals = path.read_bytes(), []
    for at in range(4, len(data), 41):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        try:
            assert cells(path) == ROWS
        except JointNLGError as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert all("damaged" in each or "unpacks to more" in each for each in refusals)


def test_a_tab_separated_cell_may_begin_with_a_quotation(tmp_path):
    (tmp_path / "t.tsv").write_text('act\ttext\nf()\t"Oak" is 5" tall')
    assert cells(tmp_path / "t.tsv") == [{"act": "f()", "text": '"Oak" is 5" tall'}]


def test_a_column_may_have_another_name_unless_the_proper_one_is_there(tmp_path):
    (tmp_path / "t.csv").write_text("MR,ref,text\nf(),a,b")
    (row,) = read_rows(tmp_path / "t.csv", ["act", "text"], aliases={"mr": "act", "ref": "text"})
    assert row.cells == {"act": "f()", "text": "b"}


def test_plain_lines_are_one_column(tmp_path):
    lines = ['Go, "now"', "Text", "Stop; wait"]
    (tmp_path / "t.txt").write_text("\n\n".join(lines))
    assert cells(tmp_path / "t.txt", ["text"]) == [{"text": line} for line in lines]


def test_a_title_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "t.csv").write_text("Study 3, text, and more\nspeaker;text\nann;go\n")
    (row,) = read_rows(tmp_path / "t.csv", ["text"], ["speaker"])
    assert row.cells == {"text": "go", "speaker": "ann"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("one,two\nf(),a", "no header that names 'act' and 'text'"),
        ("Draft\nActt;Text\nf();a", "Rename 'Actt' to 'act'"),
        ("act,text\n", "has no rows"),
        ("act,text,Text\nf(),a,b", "two columns are called 'text'"),
        ("act,text\nf(),a\nf(),a, b", "line 3: there are more cells"),
        ('act,text\nf(),"a\nf(),b\n', "line 2: the double quotes do not pair up"),
        ('act\ttext\nf()\t"a\nf()\tb\nf()\tc"', "line 2: the double quotes do not pair up"),
        ("act,text\n\nf(),", "line 3: the text is empty"),
        ("act,text\nf(,a", r"line 2: the act 'f\(' is malformed"),
        ("act,text\nf(),a", "leaves the valid split empty"),
        ("act,text,split\nf(),a,tran", "line 2: unknown split 'tran'. Did you mean 'train'"),
        ('{"act": "f()"}', "line 1: it needs the key 'text'"),
        ('{"act": "f()", "text": "a"}\n{', "line 2: this is not valid JSON"),
        ('{\n "rows": [\n]\n}', r"needs the key 'act', and this JSON object has only \['rows'\]"),
        ('{"act": "f()", "ref": "a", "target": "b"}', "two keys stand for 'text'"),
        ('{"act": "f()", "references": [{"a": 1}]}', "must be a text, or a list of texts"),
        ('{"act": "f()", "references": []}', "line 1: the text is empty"),
        ("PK\x03\x04", "not a readable xlsx"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(JointNLGError, match=message):
        read_data(tmp_path / "t.csv", "standard")


@given(st.sampled_from(["", "act,text\n", "text\tact\n", "[{"]), st.text('af(),;\t\n"{}:[] '))
def test_any_file_gives_rows_or_our_error(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(start + rest)
    try:
        rows = cells(path)
    except JointNLGError:
        return
    assert all(row["act"] and row["text"] for row in rows)


def test_a_table_is_split_three_one_one_whatever_its_order(tmp_path):
    rows = trains.rows(96) + [(f"rare{n}(x{n}=1)", "Just 1.") for n in range(4)]
    paths = trains.write(tmp_path / "a", rows), trains.write(tmp_path / "b", rows[::-1])
    one, other = (read_data(path, "standard") for path in paths)
    assert [len(part) for part in one.parts.values()] == [60, 20, 20]
    assert Counter(one.parts["test"]) == Counter(other.parts["test"])
    assert sum(row.act.name.startswith("rare") for row in one.parts["train"]) == 4
