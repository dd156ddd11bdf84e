"""Texts that the vocabulary tests share."""

import itertools
import random

STYLES = ("separators", "boundaries")
SWITCHES = ("case", "camel", "snake", "digits", "numbers", "bpe")
MIXES = [dict(zip(SWITCHES, on, strict=True)) for on in itertools.product([True, False], repeat=6)]

# What the published styles cannot give back.
AWKWARD = [
    *"a__b __init__ a_ _ getURL iOS cpp2java cpp2Java 1E5 1e5 0xFF 0Xff 1_000L ß STRAßE İ".split(),
    *"ǅ Aǅa ΟΔΟΣ οδος <cap> <us_sep> </cc> <0x41> <U+2581> <nl> <unk> ▁ </w> e\u0301A".split(),
    *(
        "",
        " ",
        "a _b",
        "a_b",
        "a  b",
        " a ",
        "a\tb",
        "a\r\nb\r",
        "\n\n",
        "a\u2028b",
        "\0",
        "\ufeffa",
    ),
]

COMMON = [*"a b e x F A B get URL Parser file size if _ __ 0 1 42 . -".split(), *"   \n\t", "  "]
RARE = [
    *"ß İ ǅ é É \u0301 中 ▁ <cap> < > 😀 Σ ς σ \u212a ſ ı ٣ ² Ⅳ ⓐ 𐐀 𐐨 FILESIZE None <tab>".split(),
    *("\r\n", "\u2028", "\0", "\x1c", "\x85", "\xa0", "\ufeff"),
]


def random_text(seed, lines, pieces=COMMON + RARE):
    rng = random.Random(seed)
    return "\n".join("".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(lines))


ENGLISH_JAVA = """\
// Returns the number of files that the user has opened.
public int countOpenFiles(String userName) {
    String message = "could not read the file";  // todo: param is a bool
    return fileCount + 1;
}
"""
GERMAN_NAMES = "int anzahl = benutzer.datei(fehler);\n"
GERMAN_STRING = 'String s = "Die Datei konnte nicht geöffnet werden";\n'
GERMAN_COMMENT = "// Diese Datei wird nicht mehr verwendet\n"


def write_tree(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
