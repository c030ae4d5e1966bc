import json

import pytest

from jointnlg.core.errors import CorpusError
from jointnlg.core.pseudonyms import pseudonym
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.records import Record
from jointnlg.corpora.scout import read_scout
from jointnlg.corpora.tables import builtin_tables

# An invented dialogue in SCOUT's layout, where the antecedent comes before the relation.
ROWS = [
    ("CMD", "okay uh pivot <pause> left", "", ""),
    ("DM->CMD", "how far?", "1", "req-clar"),
    ("CMD", "walk ahead\ttwo paces <X: cough>", "", ""),
    ("CMD", "and then face the sofa", "3", "continue"),
    ("DM->RN", "turn left", "4*", "translation-r-direct"),
    ("CMD", "go juggle", "", ""),
    ("CMD", "turn left and snap a photo", "", ""),
]


def write_dialogue(folder, name="p1.07_main1_dialogue-structure.txt", rows=ROWS):
    lines = ["id\ttime\tstream\ttext\ttu\trel\tant\tcontext"]
    for number, (stream, text, antecedent, relation) in enumerate(rows, 1):
        lines.append(f'{number}\t0.5\t{stream}\t"{text}"\t1\t{antecedent}\t{relation}\t')
    (folder / name).write_text("\n".join(lines))
    return folder / name


def test_the_reader_finds_commands_and_their_reactions(tmp_path):
    write_dialogue(tmp_path)
    assert read_scout(tmp_path).records == (
        Record("pivot left", "p1.07", "first", "help"),
        Record("walk ahead two paces", "p1.07", "first", "perform"),
        Record("face the sofa", "p1.07", "then", "perform"),
        Record("go juggle", "p1.07", "first", None),
    )


def test_a_programs_reactions_are_not_used(tmp_path):
    write_dialogue(tmp_path, "p4.01_main1_dialogue-structure.txt")
    assert {record.reaction for record in read_scout(tmp_path).records} == {None}


def test_a_short_row_is_named_by_file_and_line(tmp_path):
    file = write_dialogue(tmp_path)
    file.write_text(file.read_text() + "\n8\t1.0\tCMD")
    with pytest.raises(CorpusError, match=r"p1\.07.*line 9"):
        read_scout(tmp_path)


def test_stats_count_what_parses(cli, tmp_path):
    write_dialogue(tmp_path)
    result = json.loads(cli("corpus", "stats", tmp_path, "--json")[1])
    assert (result["instructions"], result["coverage"]) == (4, 0.75)
    assert result["by_type"]["straight"] == {"instructions": 2, "coverage": 0.5}


def test_annotate_gives_a_line_for_each_instruction(cli, tmp_path):
    (tmp_path / "lines.txt").write_text("Turn LEFT.\r\ngo and do my taxes\r\n", encoding="utf-16")
    first, second = map(
        json.loads, cli("corpus", "annotate", tmp_path / "lines.txt")[1].splitlines()
    )
    assert (first["text"], first["type"]) == ("Turn LEFT.", "direction")
    assert (first["constituents"]["direction"], first["constituents"]["angle"]) == ("left", None)
    assert second["type"] is None


def test_tables_are_saved_without_text_and_may_be_saved_again(cli, tmp_path):
    write_dialogue(tmp_path)
    out = tmp_path / "tables.json"
    assert cli("corpus", "tables", tmp_path, "--out", out)[0] == 0
    assert load_tables(out).speakers == load_tables(tmp_path).speakers
    assert "juggle" not in out.read_text()
    assert cli("corpus", "tables", tmp_path, "--out", out)[0] == 0


def test_the_shipped_speakers_can_be_counted_from_a_fuller_clone(cli, tmp_path):
    ids = (f"p1.{n:02}" for n in range(1, 20))
    shipped = next(each for each in ids if pseudonym(each) in builtin_tables("scout").speakers)
    write_dialogue(tmp_path, f"{shipped}_main1_dialogue-structure.txt")
    alone, out = load_tables(tmp_path), tmp_path / "tables.json"
    write_dialogue(tmp_path, "p1.999_main1_dialogue-structure.txt")
    assert len(load_tables(tmp_path).speakers) == 2
    assert cli("corpus", "tables", tmp_path, "--only-shipped", "--out", out)[0] == 0
    assert load_tables(out).to_json() == alone.to_json()


def test_a_small_corpus_borrows_the_types_that_it_lacks(tmp_path, caplog, grammar):
    write_dialogue(tmp_path)
    borrowed = load_tables(tmp_path, grammar).borrowed
    assert {key[0] for key in borrowed.wordings} == {"destination", "path", "stop"}
    assert "has no destination, path, stop instruction" in caplog.text


def test_the_builtin_tables_are_those_of_scout(scout, grammar):
    counted, builtin = load_tables(scout, grammar), builtin_tables("scout")
    # A fuller clone has further speakers, and changes nothing about these.
    assert {name: counted.speakers[name] for name in builtin.speakers} == builtin.speakers
    assert not counted.borrowed.wordings


def test_the_space_covers_speakers_that_it_was_not_written_from():
    tables = builtin_tables("scout")
    assert not set(tables.fitting) & set(tables.held_out)
    commands, coverage = tables.pooled(tables.held_out).coverage()
    assert commands > 1500
    assert coverage >= 0.79
