"""Every command that takes --memory and --scheduler. The last word names what it saves."""

ALIGN = "align --save model"
BUILD = "lm build --order 4 -o model"
JOBS = [
    ALIGN,
    "align --method ibm2 --save model",
    "align --prune 0.05 --json --save model",
    "train -o model",
    "audit -o findings.jsonl",
    BUILD,
    "lm build --order 3 --smoothing glm -o model",
    "lm build --order 3 --prune 0,1 -o model",
    "vocab learn --merges 50 --language text -o codec",
]
