"""Fluent faults in real memories, real faults in crawls, and the speed of both.

python -m benchmarks.audit.fluent [memories] [crawls] [neural] [speed]
"""

import json
import logging
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np

import diglot
from benchmarks.audit import crawls, fluent_faults
from benchmarks.audit.faults import UNTOUCHED
from benchmarks.audit.real_memories import TEST, memory
from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    ROOT,
    in_turns,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)
from diglot.audit.learned import checks
from diglot.audit.learned.network import PAIRS, Network
from diglot.core.progress import log
from diglot.text.opposites import Senses

SEED, COUNT = 2026, 100  # of each fault, in each memory
BEFORE = "0df3f33"  # the last commit without these checks
NEURAL_SAMPLE = ("de", "pl"), 4  # languages, and every how many pairs are taken
LABSE = "sentence-transformers/LaBSE"
OPUSFILTER_RULES = """
import json, sys
from opusfilter import filters as f
pairs, language = json.load(sys.stdin), sys.argv[1]
rules = [
    f.LengthFilter(1, 100), f.LengthRatioFilter(3), f.LongWordFilter(40), f.HtmlTagFilter(),
    f.CharacterScoreFilter(["Latin", "Cyrillic" if language == "bg" else "Latin"], [0.75, 0.75]),
    f.LanguageIDFilter(languages=["en", language], id_method="langid", thresholds=[0, 0]),
    f.TerminalPunctuationFilter(-2), f.NonZeroNumeralsFilter(0.5),
]
print(json.dumps([not all(row) for row in zip(*(rule.decisions(pairs) for rule in rules))]))
"""


def risks(pairs: list[tuple[str, str]], **options: object) -> np.ndarray:
    return np.array([finding.risk for finding in diglot.audit(pairs, **options).findings])


def percent(shares: list[float]) -> list[str]:
    return ["" if np.isnan(share) else f"{100 * share:.1f}" for share in shares]


def memories() -> None:
    rows = {}
    for language, (related,) in TEST.items():
        pairs = memory(language, seed=SEED)
        faults = {
            "Lost negation": fluent_faults.lost_negation(language, fluent_faults.SAYS_NOT),
            "Any lost negator": fluent_faults.lost_negation(language),
            "Opposite in the target": fluent_faults.opposite_in_target(pairs),
            "In the source": fluent_faults.opposite_in_source,
            "Related language": fluent_faults.other_language(related),
        }
        planted = fluent_faults.plant_fluent(fluent_faults.untouched(pairs), SEED, faults, COUNT)
        kinds, flagged = np.array(planted.kinds), risks(planted.pairs) > 0.5
        with mock.patch.object(Senses, "oppose", lambda own, _: np.zeros(len(own.stems), bool)):
            unlisted = (risks(planted.pairs) > 0.5)[np.isin(kinds, list(faults)[2:4])]
        shares = [flagged[kinds == kind].mean() for kind in faults]
        good = flagged[(kinds == UNTOUCHED) & planted.is_long]
        rows[f"{language}, with {related}"] = [*shares, unlisted.mean(), good.mean()]
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    header = ["Flagged, %", *faults, "Opposites, without the list", "Untouched"]
    print_table(
        header, [[name, *percent(row[:-1]), f"{100 * row[-1]:.2f}"] for name, row in rows.items()]
    )


@contextmanager
def left_out(language: str) -> Iterator[None]:
    """With a network that never saw this language's crawl."""
    with mock.patch.object(
        checks, "PAIRS", Network(crawls.network_without(language), PAIRS.families)
    ):
        yield


def _crawl_table(
    ways: dict[str, Callable[[str, list], np.ndarray]],
    languages: tuple[str, ...] = crawls.LANGUAGES,
    every: int = 1,
) -> None:
    rows = []
    for name, way in ways.items():
        found = []
        for language in languages:
            pairs, labels = crawls.crawl(language)
            with left_out(language):
                found.append(crawls.shares(labels[::every], way(language, pairs[::every])))
            print(name, language, *percent(found[-1]), file=sys.stderr)
        rows.append([name, *percent(np.mean(found, axis=0))])
    print_table([f"Mean of {len(languages)} languages, %", *crawls.COLUMNS], rows)


def _opusfilter(language: str, pairs: list) -> np.ndarray:
    python = peer_environment("opusfilter", "opusfilter==3.3.1", "py3langid==0.3.0") / "python"
    command = [python, "-c", OPUSFILTER_RULES, language]
    done = subprocess.run(
        command, input=json.dumps(pairs), text=True, stdout=subprocess.PIPE, check=True
    )
    return np.array(json.loads(done.stdout))


def _streamed(_language: str, pairs: list) -> np.ndarray:
    """Each half, by a model of the other."""
    found = np.zeros(len(pairs))
    for half in (0, 1):
        model = diglot.TranslationModel.train(pairs[1 - half :: 2])
        found[half::2] = [one.risk for one in diglot.audit_stream(pairs[half::2], model=model)]
    return found


def _cosines(_language: str, pairs: list) -> np.ndarray:
    """Negated. LaBSE's sentence vector is its pooler's output."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, encoder = AutoTokenizer.from_pretrained(LABSE), AutoModel.from_pretrained(LABSE)
    sides = []
    for texts in zip(*pairs, strict=True):
        vectors = torch.zeros(len(texts), encoder.config.hidden_size)
        for rows in torch.tensor(list(map(len, texts))).argsort().split(32):
            batch = [texts[row] for row in rows]
            with torch.no_grad():
                tokens = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
                vectors[rows] = encoder(**tokens).pooler_output
        sides.append(vectors)
    return -torch.cosine_similarity(*sides).numpy()


def neural() -> None:
    """On a sample, since an encoder reads only some dozen pairs a second on two cores."""
    quality = diglot.QualityModel.load()
    ways = {
        "`diglot audit`": lambda _, pairs: risks(pairs),
        "With `--encoder`": lambda _, pairs: risks(pairs, encoder=LABSE),
        "With `--quality`": lambda _, pairs: risks(pairs, quality=quality),
        "LaBSE's cosine": _cosines,
    }
    _crawl_table(ways, *NEURAL_SAMPLE)


def crawl_figures() -> None:
    _crawl_table(
        {
            "`diglot audit`": lambda _, pairs: risks(pairs),
            "`--stream`, with a model of 2,000 other pairs": _streamed,
            "OpusFilter's usual rules": _opusfilter,
        }
    )


def speed() -> None:
    corpus, model = unpacked("memory/en-de.tsv"), OUTPUT / "en-de.model"
    subprocess.run([*DIGLOT, "train", corpus, "-o", model], check=True)
    text = corpus.read_bytes()
    (few := OUTPUT / "few.tsv").write_bytes(text[: text.index(b"\n") + 1])
    (many := OUTPUT / "many.tsv").write_bytes(text * 3)
    before = peer_environment("before", f"git+{ROOT.as_uri()}@{BEFORE}") / "diglot"
    report = "-o", OUTPUT / "audit.jsonl"
    commands = {
        "Audit `en-de`": [*DIGLOT, "audit", corpus, *report],
        f"The same at {BEFORE}": [before, "--quiet", "audit", corpus, *report],
    }
    for name, path in (("one pair", few), ("`en-de`", corpus), ("`en-de` three times", many)):
        commands[f"`--stream`, {name}"] = [*DIGLOT, "audit", path, "--model", model, "--stream"]
    costs = dict(zip(commands, in_turns(list(commands.values()), 2), strict=True))
    rows = [[name, f"{c.seconds:.1f} s", f"{c.megabytes:.0f} MB"] for name, c in costs.items()]
    print_table(["Command", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    print_machine()
    log.setLevel(logging.ERROR)
    parts = {"memories": memories, "crawls": crawl_figures, "neural": neural, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
