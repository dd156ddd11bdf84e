import numpy as np
import pytest

from diglot import LanguageModel
from diglot.core.runtime.stash import Stash
from diglot.lm.building import packing, training
from diglot.lm.index import lay_out_tables, plain_arrays
from diglot.lm.ngrams import freeze
from diglot.lm.packed import BLOCK, floats_at, numbers_in, words_at


@pytest.mark.parametrize("size", [1, BLOCK, 41 * BLOCK + 7])
@pytest.mark.parametrize("vocabulary", [3, 256, 257, 2**31 - 1])
@pytest.mark.parametrize("allowance", [0, np.inf])
def test_packing_keeps_every_bit(model, monkeypatch, size, vocabulary, allowance):
    monkeypatch.setattr(packing, "CHUNK", 4 * BLOCK)
    generator, places = np.random.default_rng(size), np.arange(size)
    words = generator.integers(0, vocabulary, size).astype(np.int32)
    words[-1] = vocabulary - 1
    # Blocks of every width, and chunks both with few distinct values and with many.
    starts = generator.integers(0, 1 << np.minimum(places // BLOCK, 32)).astype(np.uint32)
    backoffs = generator.choice(np.float32([0, 1e-45, 0.25, 1, 3e38]), size)
    alphas = np.where(places // (4 * BLOCK) % 2, generator.random(size, np.float32), backoffs)
    arrays = plain_arrays(words, alphas, starts, backoffs)
    index = model._ngrams.index._replace(
        tables=lay_out_tables([0], [vocabulary]),
        **dict(zip(("words", "alphas", "starts", "backoffs"), arrays, strict=True)),
    )
    for form in (index, freeze(packing.pack(index, Stash(allowance), threads=2))):
        assert words_at(form.words, places).tolist() == words.tolist()
        assert numbers_in(form.starts, 0, size).tolist() == starts.tolist()
        assert floats_at(form.alphas, places, 0.0).tolist() == alphas.tolist()
        assert floats_at(form.backoffs, places, 0.0).tolist() == backoffs.tolist()


def test_a_packed_model_is_smaller_and_answers_alike(model, sentences, monkeypatch, tmp_path):
    monkeypatch.setattr(training, "pack", lambda index, *_: index)
    LanguageModel.train(sentences, order=4, smoothing=model.smoothing).save(tmp_path / "plain")
    model.save(tmp_path / "packed")
    plain, packed = (LanguageModel.load(tmp_path / name) for name in ("plain", "packed"))
    assert list(packed.score_sentences(sentences)) == list(plain.score_sentences(sentences))
    for sentence in sentences[:40]:
        assert packed.predict(sentence, k=20) == plain.predict(sentence, k=20)

    def size(name):
        return sum(file.stat().st_size for file in (tmp_path / name).glob("*.bin"))

    assert size("packed") < size("plain") / 2
