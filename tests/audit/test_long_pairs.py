import random

import diglot
from diglot.align.model import Training


def test_a_pair_as_long_as_a_document_is_checked_whole_but_hardly_trained_on(monkeypatch):
    draw = random.Random(0)

    def pair(length):
        numbers = draw.choices(range(26), k=length)
        return tuple(" ".join(chr(first + n) * 3 for n in numbers) for first in map(ord, "aа"))

    source, target = pair(1500)
    pairs = [*(pair(8) for _ in range(300)), (f"{source} %s", target), pair(1500), pair(5000)]
    trained, run = [], Training.run

    def watched(training, bitext):
        trained.append(bitext.tokens)
        return run(training, bitext)

    monkeypatch.setattr(Training, "run", watched)
    result = diglot.audit(pairs)
    assert trained[0] <= 2 * (300 * 8 + 2 * 101)
    assert "placeholders" in [reason.kind for reason in result.findings[300].reasons]
    assert result.findings[302].reasons[0].kind == "unchecked"
    assert {(n, n) for n in range(1400, 1500)} <= set(result.alignment(301).links)
