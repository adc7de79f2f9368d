import sayso
from tests import needs
from tests.commands import run
from tests.factories import rows_of


def test_sentences_go_through_spanish_and_back(tmp_path):
    needs.apertium()
    (tmp_path / "in.txt").write_text("The cat is black.\n\nShe gave up smoking last year.\n")
    command = ["roundtrip", tmp_path / "in.txt", "--source", "en", "--via", "es"]
    first, second = rows_of(run(*command, "--engine", "apertium").stdout)

    assert first == {
        "source_id": "1",
        "source_text": "The cat is black.",
        "pivot": "es",
        "intermediate": "El gato es negro.",
        "text": "The cat is black.",
        "flags": "unchanged",
    }
    assert (second["source_id"], second["flags"]) == ("3", "")
    materials = sayso.read_materials(run(*command, "--originals").stdout.encode())
    assert materials.factors == {"pivot": ["original", "es"]}


def test_a_missing_pair_or_engine_is_explained(tmp_path):
    (tmp_path / "in.txt").write_text("Hello.")
    command = ["roundtrip", tmp_path / "in.txt", "--via", "xx"]

    assert "apt install" in run(*command, code=2).stderr
    assert "no engine “other”" in run(*command, "--engine", "other", code=2).stderr
