"""What each setting costs a 5-gram model, on the 20 MB slice of Java and Python.

python -m benchmarks.vocab.entropy
"""

import diglot
from benchmarks.harness import print_table
from benchmarks.vocab.data import slice_files

UNSPLIT = dict.fromkeys(("case", "camel", "snake", "digits", "numbers"), False)
SETTINGS = {
    "Whole words": {**UNSPLIT, "same_case": "off", "bpe": False},
    "Conventions": {"same_case": "off", "bpe": False},
    "BPE alone": {**UNSPLIT, "same_case": "off"},
    "All steps, separators": {},
    "All steps, boundaries": {"style": "boundaries"},
}

if __name__ == "__main__":
    results = {name: diglot.code_entropy(slice_files(), **o) for name, o in SETTINGS.items()}
    print_table(
        ["", "Vocabulary", "Tokens per original token", "Bits per original token"],
        [
            [
                name,
                f"{result.vocabulary:,}",
                f"{result.tokens / result.original_tokens:.2f}",
                f"{result.bits_per_original_token:.2f}",
            ]
            for name, result in results.items()
        ],
    )
