"""Write the plan of kernels that `diglot warm` and first runs compile ahead.

python scripts/kernel_plan.py [FILE]

Run it after adding a kernel or changing what one takes. It runs each job on a small real memory,
and notes what is asked for. A kernel that no job here reaches needs a new line below.
"""

import contextlib
import json
import os
import shlex
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import jupyterlab_language_pack_fr_FR

import diglot
from diglot.cli.main import run
from diglot.core.runtime.kernels import Kernel
from diglot.core.runtime.machine.ahead import PLAN
from diglot.core.runtime.machine.signatures import signature_of

JOBS = {
    "align": ["align memory.tsv --tokenize --save a.model", "align few.tsv"],
    "audit": ["audit memory.tsv"],
    "train": ["train memory.tsv -o t.model"],
    "complete": [
        "complete t.model 'Save the file' 'Enregistrer le f' --matches 3",
        "complete t.model 'Save the file' 'Enregistrer le fichier' --confirm",
        "complete t.model 'Save the file' 'Enregistrer '",
    ],
    "translate": ["translate new.tsv --model t.model -o done.tsv --unmarked"],
    "concordance": ["concordance t.model the file"],
    "audit with a model": ["audit memory.tsv --model t.model"],
    "tags": ["tags memory.tsv --model t.model"],
    "terms": ["terms memory.tsv --model t.model"],
    "phrases": ["phrases memory.tsv -o phrases.txt"],
    "symmetrize": ["align memory.tsv --model a.model --symmetrize grow-diag-final-and"],
    "adapt": ["align memory.tsv --model a.model --adapt"],
    **{name: [f"align few.tsv --method {name}"] for name in ("ibm2", "diagonal", "merge")},
    "lm build": ["lm build text.txt -o l.model"],
    "lm score": ["lm score l.model text.txt"],
    "lm predict": [
        f"lm predict l.model le --algorithm {name}" for name in ("threshold", "nra", "scan")
    ],
    "lm savings": ["lm savings l.model text.txt"],
    "lm import": ["lm export l.model -o l.arpa", "lm import l.arpa -o i.model"],
    "lm mix": ["lm mix l.model i.model --tune text.txt -o m.model", "lm predict m.model le"],
    "vocab": [
        "vocab learn text.txt -o v.model",
        "vocab encode v.model text.txt -o tokens.txt",
        "vocab decode v.model tokens.txt",
    ],
}


def write_inputs() -> None:
    catalogs = sorted(Path(jupyterlab_language_pack_fr_FR.__path__[0]).rglob("*.mo"))
    pairs = [(one.source, one.target) for one in diglot.read_corpus(*catalogs)]
    pairs = [pair for pair in pairs if "".join(pair).isprintable()][:1500]
    diglot.write_corpus(pairs, "memory.tsv")
    diglot.write_corpus(pairs[:50], "few.tsv")
    new = [f"{source} file\t\n" for source, _ in pairs[:50]]
    Path("new.tsv").write_text("".join(new), "utf-8")
    Path("text.txt").write_text("".join(f"{target}\n" for _, target in pairs), "utf-8")


def main() -> None:
    output = Path(sys.argv[1] if sys.argv[1:] else PLAN).resolve()
    steps: dict[tuple[str, str], set[str]] = defaultdict(set)
    used: set[Kernel] = set()
    entry_for = Kernel.entry_for

    def noting(kernel, arguments):
        steps[kernel.name, json.dumps(signature_of(arguments))].add(job)
        used.add(kernel)
        return entry_for(kernel, arguments)

    Kernel.entry_for = noting
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
            for job, commands in JOBS.items():
                for command in commands:
                    if run(["--quiet", *shlex.split(command)]):
                        sys.exit(f"{job}: diglot {command} failed")
                while used:
                    used.pop().entries.clear()
    rows = ([name, sorted(jobs), json.loads(kinds)] for (name, kinds), jobs in steps.items())
    output.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    main()
