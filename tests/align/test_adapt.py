import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from align.toy import parse_pharaoh, toy_corpus
from released.models import PAIRS

import diglot
from diglot import Aligner, InputError
from diglot.align.bitext import read_bitext
from diglot.align.em.translation import TranslationTable
from diglot.align.options import METHODS
from diglot.align.storage import to_bundle
from diglot.align.words import Forms
from diglot.core.runtime.workplace import Workplace

NEW = toy_corpus(150, seed=2, words=120)  # half of its words are new
RELEASED = Path(__file__).parent.parent / "released"


def aer(aligner):
    return diglot.alignment_error([one.links for one in aligner.align(NEW.pairs)], NEW.links).aer


def arrays(aligner):
    return {name: one.tolist() for name, one in to_bundle(aligner._model).arrays.items()}


@pytest.mark.parametrize("method", METHODS)
def test_adapting_is_about_as_good_as_training_on_both(method, toy):
    old = Aligner.train(toy.pairs, method=method)
    before = arrays(old)
    adapted, both = old.adapt(NEW.pairs), Aligner.train(toy.pairs + NEW.pairs, method=method)
    assert aer(adapted) < min(aer(old), aer(both) + 0.01)
    assert arrays(old) == before
    words = {
        name: one for name, one in arrays(both).items() if name.startswith(("source", "target"))
    }
    assert words.items() <= arrays(adapted).items()


def test_new_words_are_learned_and_old_ones_kept(toy):
    adapted = Aligner.train(toy.pairs).adapt(
        [(f"{source} Zebra", f"{target} Ξ") for source, target in toy.pairs[:4]]
    )
    assert adapted.translations("zebra")[0].word == "Ξ"
    assert all(adapted.translations(a)[0].word == b for a, b in toy.dictionary.items())


def test_a_base_table_gives_what_the_summed_counts_give(toy):
    model = Aligner.train(toy.pairs)._model
    (whole,) = model.parameters
    thirds = [np.asarray(whole.null_counts[side]) // 3 for side in (0, 1)]
    old = replace(
        whole,
        counts=whole.counts._replace(counts=whole.counts.counts * (whole.counts.keys % 3) // 2),
        null_counts=tuple(thirds),
        seen=tuple(side // 2 for side in whole.seen),
    )
    base = TranslationTable(model.words, old.counts, old.null_counts, old.seen, old.smoothing)
    rest = TranslationTable(
        model.words,
        whole.counts._replace(counts=whole.counts.counts - old.counts.counts),
        [a - b for a, b in zip(whole.null_counts, old.null_counts, strict=True)],
        [a - b for a, b in zip(whole.seen, old.seen, strict=True)],
        whole.smoothing,
        base=base,
    )
    bitext = read_bitext(NEW.pairs, Workplace(1), tokenize=False)
    forms = [Forms(w, side.vocabulary) for w, side in zip(model.words, bitext.sides, strict=True)]
    grids = [table.lookup(forms).grids(bitext.shard(0)) for table in (rest, model.tables[0])]
    for found, expected in zip(*grids, strict=True):
        assert found.cells == pytest.approx(expected.cells, rel=1e-4)


def test_the_command_saves_in_place_what_the_library_makes(cli, toy, file, tmp_path):
    old, path = Aligner.train(toy.pairs), tmp_path / "model"
    old.save(path)
    text = "".join(f"{source} ||| {target}\n" for source, target in NEW.pairs)
    printed = cli("align", "-", "--model", path, "--adapt", "--save", path, stdin=text).out
    adapted = old.adapt(NEW.pairs, threads=3)
    assert arrays(Aligner.load(path)) == arrays(adapted)
    assert parse_pharaoh(printed) == [one.links for one in adapted.align(NEW.pairs)]
    assert cli("align", file("new.txt", text), "--model", path).out == printed


def test_one_direction_stays_one(toy):
    old = Aligner.train(toy.pairs, method="hmm", direction="reverse")
    assert old.adapt(NEW.pairs).rounds[-1].direction == "reverse"
    with pytest.raises(InputError, match="only in the reverse"):
        Aligner.train_and_write_links(NEW.pairs, "-", base=old, direction="both")
    with pytest.raises(InputError, match="cannot become ibm1"):
        Aligner.train_and_write_links(NEW.pairs, "-", base=old, method="ibm1")


@pytest.mark.parametrize("format", ["format1", "format2"])
@pytest.mark.parametrize("name", [*(f"aligner-{method}" for method in METHODS), "translation"])
def test_released_models_adapt(format, name, tmp_path):
    old = Aligner.load(shutil.copytree(RELEASED / format / name, tmp_path / "old"))
    new = [(s.replace("file", "layer"), t.replace("fichier", "calque")) for s, t in PAIRS]
    old.adapt(new).save(tmp_path / "new")
    adapted = Aligner.load(tmp_path / "new")
    assert [adapted.translations(w)[0].word for w in ("layer", "file")] == ["calque", "fichier"]
    assert adapted._model.rules == old._model.rules


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--adapt", "needs a saved model"),
        ("--stream", "needs a saved model"),
        ("--model M --adapt --stream", "cannot go with --stream"),
        ("--model M --adapt --method hmm", "keeps the model's method"),
        ("--model M --save M2", "unless you add --adapt"),
    ],
)
def test_options_that_do_not_go_together(options, cause, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal("align", "-", *options.split(), stdin="a ||| b")


def test_a_text_with_nothing_to_learn_is_refused(toy):
    with pytest.raises(InputError, match="nothing to learn"):
        Aligner.train(toy.pairs).adapt([("a", "")])
