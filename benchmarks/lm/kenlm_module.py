"""What the benchmarks ask of the `kenlm` module. Runs in KenLM's environment, and prints JSON.

kenlm_module.py score MODEL TEXT
kenlm_module.py scan MODEL VOCABULARY HISTORIES
"""

import heapq
import json
import sys
import time
from pathlib import Path

import kenlm


def score(model: kenlm.Model, text: str) -> dict[str, float]:
    start = time.perf_counter()
    with Path(text).open(encoding="utf-8") as lines:
        log10 = sum(map(model.score, lines))
    return {"seconds": time.perf_counter() - start, "log10_probability": log10}


def scan(model: kenlm.Model, vocabulary: str, histories: str) -> dict[str, list]:
    """The three likeliest words after each history, from one saved state and a call a word."""
    words = Path(vocabulary).read_text(encoding="utf-8").split()
    seconds, answers = [], []
    for history in Path(histories).read_text(encoding="utf-8").splitlines():
        start = time.perf_counter()
        state, after, score_word = kenlm.State(), kenlm.State(), model.BaseScore
        model.BeginSentenceWrite(state)
        for word in history.split():
            score_word(state, word, after)
            state, after = after, state
        scores = [score_word(state, word, after) for word in words]
        best = heapq.nlargest(3, range(len(words)), key=scores.__getitem__)
        seconds.append(time.perf_counter() - start)
        answers.append([words[number] for number in best])
    return {"seconds": seconds, "answers": answers}


if __name__ == "__main__":
    job, model_path, *inputs = sys.argv[1:]
    print(json.dumps({"score": score, "scan": scan}[job](kenlm.Model(model_path), *inputs)))
