"""pyctcdecode with KenLM, and with the class that docs/language-models.md gives. Prints JSON.

ctc.py PEER_PACKAGES LM KENLM_MODEL TEXT
"""

import json
import re
import string
import sys
import time
from pathlib import Path

import numpy as np

import diglot
from benchmarks.harness import ROOT

LABELS = ["", " ", *string.ascii_letters, *",.'-"]
UTTERANCES = 100
SIGNAL, NOISE = 9.0, 2.0  # of the logits


def utterances(path: str) -> list[tuple[str, np.ndarray]]:
    """Sentences as an acoustic model might hear them: two noisy frames a character."""
    lines = Path(path).read_text(encoding="utf-8").split("\n")
    fit = [line for line in lines if 30 <= len(line) <= 100 and set(line) <= set(LABELS)]
    generator, found = np.random.default_rng(0), []
    for line in fit[:: len(fit) // UTTERANCES][:UTTERANCES]:
        frames = [label for character in line for label in (LABELS.index(character), 0)]
        logits = generator.normal(0, NOISE, (len(frames), len(LABELS)))
        logits[np.arange(len(frames)), frames] += SIGNAL
        found.append((line, logits))
    return found


def seconds_of(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def main(packages: str, own_path: str, peer_path: str, text: str) -> None:
    sys.path.append(packages)
    import kenlm
    from pyctcdecode import Alphabet, BeamSearchDecoderCTC, LanguageModel

    page, names = (ROOT / "docs" / "language-models.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```py\n(.*?)\ndecoder =", page, re.DOTALL)[1], names)
    own, peer = diglot.LanguageModel.load(own_path), kenlm.Model(peer_path)
    words, heard = own.vocabulary, utterances(text)
    scorers = {
        "diglot": names["DiglotScorer"](own, words),
        "kenlm": LanguageModel(peer, words),
        "plain": None,
    }
    alphabet = Alphabet.build_alphabet(LABELS)
    decoders = {name: BeamSearchDecoderCTC(alphabet, scorer) for name, scorer in scorers.items()}
    found = {name: {"seconds": 0, "texts": [], "right": 0} for name in decoders}
    own.advance(own.start(), "the")  # loads the kernel
    own.score_next(own.start())
    for line, logits in heard:  # in turns, so that a change in the machine's speed falls on all
        for name, decoder in decoders.items():
            seconds, transcript = seconds_of(decoder.decode, logits)
            found[name]["seconds"] += seconds
            found[name]["texts"].append(transcript)
            found[name]["right"] += transcript == line

    spoken = " ".join(line for line, _ in heard).split()

    def own_walk():
        state = own.start()
        for word in spoken:
            state = own.advance(state, word)[1]
        return state

    def peer_walk():
        state = kenlm.State()
        peer.BeginSentenceWrite(state)
        for word in spoken:
            peer.BaseScore(state, word, state := kenlm.State())
        return state

    def peer_every(state):
        after = kenlm.State()
        return [peer.BaseScore(state, word, after) for word in words]

    for name, walk, every in (
        ("diglot", own_walk, own.score_next),
        ("kenlm", peer_walk, peer_every),
    ):
        seconds, state = seconds_of(walk)
        found[name]["word"] = seconds / len(spoken) * 1e6
        found[name]["every"] = min(seconds_of(every, state)[0] for _ in range(5)) * 1e3
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
