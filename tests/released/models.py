"""Small saved models of each kind, and what they answer.

A released folder is never written again. For a new format version, add one beside it:

cd tests && python -m released.models released/format2
"""

import json
import sys
from pathlib import Path

from quality.tiny import QUICK, make_encoder, rated_rows, scored

import diglot
from diglot.align.options import METHODS
from diglot.core.store import _json_checksum

FORMAT_1 = Path(__file__).with_name("format1")

_NOUNS = {"file": "fichier", "form": "formulaire", "folder": "dossier", "window": "volet"}
_VERBS = {"Open": "Ouvrir", "Save": "Enregistrer", "Close": "Fermer"}
PAIRS = [
    (f"{verb} the {noun}{end}", f"{verbe} le {nom}{fin}")
    for verb, verbe in _VERBS.items()
    for noun, nom in _NOUNS.items()
    for end, fin in (("", ""), (" now.", " dès à présent."))
][1:]
SOURCE, TARGET = "Open the file quickly", "Ouvrir vite le fichier"
CODE = "def readFile(max_size): return HTTPServer.openFile(max_size, 42)  # größe\n"
SMOOTHINGS, STYLES = ("mkn", "glm"), ("separators", "boundaries")


def write(folder):
    for method in METHODS:
        diglot.Aligner.train(PAIRS, method=method).save(folder / f"aligner-{method}")
    for smoothing in SMOOTHINGS:
        model = diglot.LanguageModel.train([t for _, t in PAIRS], order=3, smoothing=smoothing)
        model.save(folder / f"lm-{smoothing}")
    parts = [diglot.LanguageModel.train(side, order=3) for side in zip(*PAIRS, strict=True)]
    diglot.LanguageModel.mix(parts, weights=[1, 3]).save(folder / "lm-mix")
    parts[1].export_arpa(arpa := folder / "lm.arpa")
    diglot.LanguageModel.import_arpa(arpa).save(folder / "lm-arpa")
    arpa.unlink()
    for style in STYLES:
        diglot.Codec.train({"a.py": CODE * 3}, merges=20, style=style).save(
            folder / f"codec-{style}"
        )
    diglot.TranslationModel.train(PAIRS).save(folder / "translation")
    diglot.TranslationModel.load(folder / "translation").confirm(
        "Print the file", "Imprimer le fichier"
    )

    encoder = (folder / "encoder").resolve()
    make_encoder(encoder, hidden_size=8, intermediate_size=8)
    settings = QUICK | {"pretrained_model": str(encoder), "max_epochs": 3, "loss": "hts"}
    model = diglot.QualityModel.train(rated_rows(300, 1), validation=rated_rows(100, 2), **settings)
    model.calibrate(rated_rows(100, 3)).save(folder / "quality")
    forget_path(folder / "quality" / "manifest.json", encoder)


def forget_path(file, encoder):
    manifest = json.loads(file.read_text().replace(str(encoder), encoder.name))
    manifest["checksum"] = _json_checksum(manifest["model"])
    file.write_text(json.dumps(manifest, indent=1))


def load_quality_model(folder):
    return diglot.QualityModel.load(folder / "quality", encoder=folder / "encoder")


def _aligner(path):
    aligner = diglot.Aligner.load(path)
    found = aligner.align_pair(SOURCE, TARGET)
    best = aligner.translations("file")[0]
    return [found.links, found.confidences, best.word, best.probability, len(aligner.rounds)]


def _language_model(path):
    model = diglot.LanguageModel.load(path)
    return [model.predict(["Ouvrir"], k=2), model.score_sentence(TARGET).log10_probability]


def _codec(path):
    codec = diglot.Codec.load(path)
    encoding = codec.encode("closeFile(MAX_SIZE, 7) ß")
    return [encoding.tokens, list(map(int, encoding.ids)), codec.decode(encoding.ids)]


def _translation_model(path):
    model = diglot.TranslationModel.load(path)
    return [
        [(pair.source, pair.target) for pair in model.pairs()],
        [(one.word, one.score) for one in model.complete("Open the file", "Ouvrir le f", k=2)],
        model.continuation("Print the file").word,
        model.concordance("folder").groups[0].translation,
        _aligner(path),
    ]


def _quality_model(path):
    segments = scored(load_quality_model(path.parent), rated_rows(3, 4))
    return [(one.score, one.sigma, one.low, one.high) for one in segments]


READERS = {
    **{f"aligner-{method}": _aligner for method in METHODS},
    **{f"lm-{smoothing}": _language_model for smoothing in (*SMOOTHINGS, "mix", "arpa")},
    **{f"codec-{style}": _codec for style in STYLES},
    "translation": _translation_model,
    "quality": _quality_model,
}


def answers(path):
    """As a flat list of strings and numbers."""

    def flat(value):
        is_nested = isinstance(value, list | tuple)
        return [leaf for part in value for leaf in flat(part)] if is_nested else [value]

    return flat(READERS[path.name](path))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir()
    write(target)
    lines = (f"{json.dumps(name)}: {json.dumps(answers(target / name))}" for name in READERS)
    (target / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
