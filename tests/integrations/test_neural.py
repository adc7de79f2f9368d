import json

import pytest

from judgments.integrations.translation.neural import Neural
from sayso.design.roundtrip import TranslationError
from tests import needs

pytestmark = pytest.mark.slow
PAIRS = {
    "the cat sleeps": "el gato duerme",
    "the dog eats": "el perro come",
    "a cat eats": "un gato come",
}


@pytest.fixture(autouse=True)
def libraries(monkeypatch, tmp_path):
    needs.need(Neural().is_set_up(), "needs the neural extra")
    monkeypatch.setattr(
        "judgments.integrations.translation.neural.user_cache_path", lambda *_, **__: tmp_path
    )


def build_marian(folder, pairs):
    """A tiny model that has learnt these pairs by heart, saved as Opus-MT's are."""
    import sentencepiece
    import torch
    import transformers

    folder.mkdir()
    with (folder / "source.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*pairs, *pairs.values()]),
            model_writer=file,
            model_type="word",
            vocab_size=15,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    words = sorted({f"▁{word}" for pair in pairs.items() for word in " ".join(pair).split()})
    vocabulary = {piece: n for n, piece in enumerate(["</s>", "<unk>", *words, "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    spm = str(folder / "source.spm")
    tokenizer = transformers.MarianTokenizer(spm, spm, str(folder / "vocab.json"))
    pad = vocabulary["<pad>"]
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary),
        d_model=32,
        dropout=0.0,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        **{
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in sizes.items()
        },
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    batch = tokenizer(list(pairs), text_target=list(pairs.values()), return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(120):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
        model.model.shared.weight.data[pad] = 0  # Marian starts decoding from zeros.
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_marian_models_in_folders_go_there_and_back(tmp_path):
    build_marian(tmp_path / "mt-en-es", PAIRS)
    build_marian(tmp_path / "mt-es-en", {b: a for a, b in PAIRS.items()})
    engine = Neural(f"{tmp_path}/mt-{{source}}-{{target}}")

    assert engine.translate(list(PAIRS), "en", "es") == list(PAIRS.values())
    assert engine.translate(list(PAIRS.values()), "es", "en") == list(PAIRS)
    assert engine.version("en", "es").startswith("mt-en-es@")
    with pytest.raises(TranslationError, match="too long"):
        engine.translate(["cat " * 600], "en", "es")
    with pytest.raises(TranslationError, match="goes one way"):
        Neural(f"{tmp_path}/mt-en-es").version("en", "es")
    with pytest.raises(TranslationError, match="Cannot load the model"):
        engine.version("en", "de")


def test_flan_t5_by_its_hub_name_translates_as_transformers_does():
    import transformers

    name, text = "google/flan-t5-small", "The house is small."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    except OSError:
        needs.need(False, f"needs the model {name}")
    ids = model.generate(
        max_new_tokens=20, **tokenizer(f"translate English to German: {text}", return_tensors="pt")
    )
    expected = tokenizer.decode(ids[0], skip_special_tokens=True)

    (found,) = Neural(name).translate([text], "en", "de")

    # Weights of eight bits may tip a close choice, here of the article.
    assert found.split()[1:] == expected.split()[1:]
    assert "Haus" in found
