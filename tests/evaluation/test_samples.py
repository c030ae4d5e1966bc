"""A system's lines are counted by the rules that counted the people's."""

from jointnlg.corpora.loading import load_tables
from jointnlg.evaluation.samples import sample_of_file
from jointnlg.language.extending import load_grammar


def test_the_same_lines_count_alike_as_a_corpus_and_as_a_system(tmp_path):
    file, grammar = tmp_path / "lines.txt", load_grammar(None)
    file.write_text("Turn left and walk like a duck\nTurn right, then go as the crow flies\n")
    tables = load_tables(file, grammar)
    people, system = tables.pooled(tables.speakers), sample_of_file(file, tables, grammar).counts
    assert system.coverage() == people.coverage() == (4, 0.5)
    assert (system.wordings, system.unparsed) == (people.wordings, people.unparsed)
