"""`diglot lm`."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from diglot.cli.options import AsJson, Encoding, Force, Memory, Scheduler, TempDir, Threads
from diglot.cli.paths import READS, WRITES, writes_model
from diglot.core.errors import InputError
from diglot.core.files import display_name, read_blocks
from diglot.core.printing import json_text
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.lm.model import LanguageModel, Prediction

app = typer.Typer(help="N-gram language models and word prediction.", no_args_is_help=True)

Model = Annotated[Path, typer.Argument(metavar="LM", help="A saved language model."), READS]
NewModel = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="LM", help="The folder to save the model as."),
    writes_model("lm"),
]
Texts = Annotated[
    list[Path],
    typer.Argument(metavar="TEXT", help="Files with a sentence on each line, or - for stdin."),
    READS,
]
Tokenize = Annotated[
    bool,
    typer.Option("--tokenize", help="Split words from punctuation, in all text the model reads."),
]
TopK = Annotated[int, typer.Option("-k", "--k", metavar="N", help="How many words to suggest.")]


@app.command()
def build(
    texts: Texts,
    output: NewModel,
    order: Annotated[int, typer.Option(metavar="N", help="1 to 6 for mkn, 2 to 5 for glm.")] = 5,
    smoothing: Annotated[
        str,
        typer.Option(metavar="mkn|glm", help="Modified Kneser-Ney, or the Generalized model."),
    ] = "mkn",
    tokenize: Tokenize = False,
    prune: Annotated[
        str,
        typer.Option(
            metavar="N,N,...",
            help="For each order, drop n-grams seen at most this often. The last N repeats.",
            show_default=False,
        ),
    ] = "",
    max_vocabulary: Annotated[
        int | None, typer.Option(metavar="N", help="Keep the N commonest words.")
    ] = None,
    skip_weights: Annotated[
        str, typer.Option(metavar="fitted|equal", help="How glm weights the words it skips.")
    ] = "fitted",
    held_out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Other text to fit the skip weights on."),
        READS,
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Estimate a model from text."""
    from diglot.lm.model import LanguageModel

    counts = prune.replace(",", " ").split()
    if not all(count.isdecimal() for count in counts):
        raise InputError(f"--prune takes whole numbers, as in 0,0,1, not {prune!r}")
    model = LanguageModel.train(
        texts,
        order=order,
        smoothing=smoothing.lower(),
        tokenize=tokenize,
        prune=[int(count) for count in counts],
        max_vocabulary=max_vocabulary,
        skip_weights=skip_weights.lower(),
        held_out=held_out,
        encoding=encoding,
        threads=threads,
        memory=memory,
        temp_dir=temp_dir,
        scheduler=scheduler,
    )
    _save(model, output, force=force)


@app.command("import")
def import_arpa(
    arpa: Annotated[Path, typer.Argument(metavar="FILE.arpa", help="An ARPA file."), READS],
    output: NewModel,
    tokenize: Tokenize = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Make a model from an ARPA file."""
    from diglot.lm.model import LanguageModel

    model = LanguageModel.import_arpa(arpa, tokenize=tokenize, encoding=encoding, threads=threads)
    _save(model, output, force=force)


@app.command()
def mix(
    models: Annotated[
        list[Path], typer.Argument(metavar="LM", help="Two or more saved models."), READS
    ],
    output: NewModel,
    weights: Annotated[
        str | None,
        typer.Option(metavar="W,W,...", help="One for each model.", show_default="equal"),
    ] = None,
    tune: Annotated[
        Path | None,
        typer.Option(metavar="TEXT", help="Find the weights that suit this held-out text best."),
        READS,
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Mix models, with given or tuned weights."""
    from diglot.lm.model import LanguageModel

    try:
        given = None if weights is None else list(map(float, weights.replace(",", " ").split()))
    except ValueError:
        raise InputError(f"--weights takes numbers, as in 0.7,0.3, not {weights!r}") from None
    model = LanguageModel.mix(models, weights=given, tune=tune, encoding=encoding, threads=threads)
    _save(model, output, force=force)
    for path, weight in zip(models, model.weights, strict=True):
        print(f"{weight:.6g}\t{path}")


def _load(path: Path) -> "LanguageModel":
    from diglot.lm.model import LanguageModel

    return LanguageModel.load(path)


def _save(model: "LanguageModel", output: Path, *, force: bool) -> None:
    from diglot.core.store import save_or_rescue

    save_or_rescue(model, output, force=force)
    sizes = [counted(size, f"{order}-gram") for order, size in enumerate(model.ngram_counts, 1)]
    log.info(f"Saved {output}: {', '.join(sizes)}.")


@app.command()
def export(
    model: Model,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE.arpa", help="May end in .gz or .xz."),
        WRITES,
    ] = Path("-"),
    threads: Threads = None,
) -> None:
    """Write a model as an ARPA file."""
    _load(model).export_arpa(output, threads=threads)


@app.command()
def score(
    model: Model,
    texts: Texts,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Print each line's log10 probability instead.")
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="As --sentences, then each word's and the line end's.")
    ] = False,
    no_bos: Annotated[
        bool, typer.Option("--no-bos", help="A line need not start a sentence: no <s>.")
    ] = False,
    no_eos: Annotated[
        bool, typer.Option("--no-eos", help="Do not score a line's end: no </s>.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Measure the perplexity of a text.

    With --sentences or --words, each line from a pipe is answered at once.
    """
    from diglot.lm.text import is_piped

    language_model = _load(model)
    options: dict[str, Any] = {"bos": not no_bos, "eos": not no_eos, "threads": threads}
    if sentences or words:
        at_once = is_piped(texts)
        for log10, oov, each in language_model.score_sentences(texts, encoding=encoding, **options):
            if as_json:
                detail = {"token_log10_probabilities": each} if words else {}
                line = json.dumps({"log10_probability": log10, "oov": oov, **detail})
            else:
                line = "\t".join(f"{value:.6f}" for value in [log10, *(each if words else ())])
            print(line, flush=at_once)
        return
    total = language_model.score(texts, encoding=encoding, **options)
    if as_json:
        names = "perplexity perplexity_without_oov tokens oov sentences log10_probability".split()
        figures = ((name, getattr(total, name)) for name in names)
        print(json.dumps({name: None if math.isnan(value) else value for name, value in figures}))
    else:
        print(f"Perplexity: {total.perplexity:.4f}")
        print(f"Perplexity without unknown words: {total.perplexity_without_oov:.4f}")
        print(f"Tokens: {total.tokens:,}, of which {total.oov:,} unknown")


@app.command()
def predict(
    model: Model,
    history: Annotated[
        list[str] | None, typer.Argument(metavar="HISTORY", help="The sentence so far.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The typed start of the next word.")
    ] = None,
    k: TopK = 3,
    algorithm: Annotated[
        str, typer.Option(metavar="threshold|nra|scan", help="All give the same words.")
    ] = "threshold",
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read queries from here, not from stdin."),
        READS,
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the lists, weights, thresholds and accesses.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Suggest the likeliest next words.

    With no HISTORY and no --prefix, each line of standard input is a query, answered at once on one
    line: a history, and optionally a tab and a prefix. At a terminal, just type: a line that does
    not end in a space has its last word completed.
    """
    is_single = history not in (None, [], ["-"]) or prefix is not None
    if is_single and queries is not None:
        raise InputError("give either --queries, or a history and a prefix")
    language_model = _load(model)
    algorithm = algorithm.lower()
    language_model.predict(k=k, algorithm=algorithm)  # refuses bad options before any input is read
    is_typed = not is_single and queries is None and sys.stdin.isatty()
    asked: Iterable[tuple[str | list[str], str]]
    if is_single:
        asked = [(" ".join(history or []), prefix or "")]
    else:
        asked = _typed_queries(language_model) if is_typed else _streamed_queries(queries, encoding)
    for words, typed in asked:
        if explain:
            found = language_model.explain(words, typed, k, algorithm=algorithm)
            print(_to_json(vars(found)) if as_json else found, flush=True)
        else:
            best = language_model.predict(words, typed, k, algorithm=algorithm)
            _print_predictions(best, as_json, one_line=not (is_single or is_typed))


def _print_predictions(best: list["Prediction"], as_json: bool, one_line: bool) -> None:
    fields = [f"{word}\t{probability:.6g}" for word, probability in best]
    if as_json:
        print(_to_json(best), flush=True)
    elif one_line:
        print("\t".join(fields), flush=True)
    elif fields:
        print("\n".join(fields), flush=True)
    else:
        log.info("No word starts that way.")


def _to_json(value: object) -> str:
    def plain(part: Any) -> object:
        """Named tuples become objects, where `json` would write arrays."""
        part = part._asdict() if hasattr(part, "_asdict") else part
        if isinstance(part, dict):
            return {name: plain(item) for name, item in part.items()}
        return [plain(item) for item in part] if isinstance(part, list) else part

    return json_text(plain(value))


def _streamed_queries(path: Path | None, encoding: str) -> Iterator[tuple[str, str]]:
    path = path or Path("-")
    blocks = read_blocks(path, encoding, at_once=True)  # the other end may wait for each answer
    lines = (line for block in blocks for line in block[:-1].split("\n"))
    for number, line in enumerate(lines, 1):
        history, _, prefix = line.partition("\t")
        if "\t" in prefix.rstrip():
            cause = "more than one tab; a query is a history, and optionally a tab and a prefix"
            raise InputError.at(display_name(path), number, cause)
        yield history, prefix.strip()


def _typed_queries(model: "LanguageModel") -> Iterator[tuple[list[str], str]]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` line editing and a history)

    log.info("Type the start of a sentence. End it with a space for the next word. Ctrl-D quits.")
    with suppress(EOFError):
        while True:
            line = input("> ")
            words = model.split(line)
            yield (words[:-1], words[-1]) if line[-1:].strip() else (words, "")


@app.command()
def savings(
    model: Model,
    texts: Texts,
    k: TopK = 3,
    last_word: Annotated[
        bool, typer.Option("--last-word", help="Type only the last word of each line.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Measure the share of keystrokes that suggestions save."""
    language_model = _load(model)
    result = language_model.savings(
        texts, k=k, last_word=last_word, encoding=encoding, threads=threads
    )
    if as_json:
        print(
            json.dumps({"savings": result.mean, "words": result.words, "oov": result.oov, "k": k})
        )
    else:
        print(f"Keystroke savings at k = {k}: {result.mean:.4f}")
        print(f"Words: {result.words:,}, of which {result.oov:,} unknown")
