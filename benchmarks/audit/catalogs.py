"""The rules on real catalogs, beside msgfmt -c and pofilter.

python -m benchmarks.audit.catalogs [accuracy] [speed] [terms] [--dev]

Only the languages of --dev were tuned on. Misses and flags are listed in benchmarks/output.
"""

import random
import re
import shutil
import subprocess
import sys
from bisect import bisect_right
from collections import Counter
from itertools import islice

import polib

import diglot
from benchmarks.audit.real_catalogs import catalogs
from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    in_turns,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)

DEV = "it uk nl tr zh_TW fi hu sl de fr es ru pl cs ja zh_CN ko ar".split()
TEST = "pt_BR sv da ro bg el vi id sr ca".split()
WORK = OUTPUT / "catalog-work"
MARK = re.compile(r"%(?:\(\w+\))?[-+#'0-9$.*]*(?:[hljzt]*[A-Za-z%]|<\w+>)|\{\w*\}")


def damaged(text, choose):
    """One slip of the kinds that people make, in a placeholder if there is one."""
    marks = list(MARK.finditer(text))
    at = choose.randrange(len(text) + 1)
    slips = [
        text[:at] + choose.choice(["%s", "%d", "%", "{", "}", "%(name)s"]) + text[at:],
        text.strip("\n") if text.strip("\n") != text else choose.choice([f"{text}\n", f"\n{text}"]),
    ]
    if marks:
        mark, other = choose.choice(marks), choose.choice(marks)
        before, after, inside = (
            text[: mark.start()],
            text[mark.end() :],
            choose.randrange(len(mark[0])),
        )
        start, end = mark[0][:inside], mark[0][inside + 1 :]
        slips += [
            before + new + after
            for new in (
                "",
                other[0],
                mark[0] * 2,
                start + end,
                start + choose.choice("sdfSxn ") + end,
            )
        ]
        swapped = {mark[0]: other[0], other[0]: mark[0]}
        slips.append(MARK.sub(lambda one: swapped.get(one[0], one[0]), text))
    return choose.choice(slips)


def damage(path, copy, choose):
    catalog = polib.pofile(path)
    for entry in catalog.translated_entries():
        if entry.msgid_plural:
            form = choose.choice(sorted(entry.msgstr_plural))
            entry.msgstr_plural[form] = damaged(entry.msgstr_plural[form], choose)
        else:
            entry.msgstr = damaged(entry.msgstr, choose)
    catalog.metadata["Content-Type"], catalog.encoding = "text/plain; charset=UTF-8", "utf-8"
    catalog.save(copy)


def pofilter():
    return peer_environment("pofilter", "translate-toolkit") / "pofilter"


def verdicts(path):
    """The translated entries, and the numbers of those that msgfmt, diglot and pofilter flag."""
    entries = [entry for entry in polib.pofile(path) if not entry.obsolete]
    starts = [entry.linenum for entry in entries]
    translated = {number for number, entry in enumerate(entries) if entry.translated()}

    def at(lines):
        return {bisect_right(starts, line) - 1 for line in lines} & translated

    said = subprocess.run(["msgfmt", "-c", "-o", "/dev/null", path], capture_output=True).stderr
    rejected = at(map(int, re.findall(rb"\.po:(\d+): (?!warning)", said)))
    found = diglot.audit_languages(diglot.read_corpus(path), rules_only=True).flagged
    reasons = {n: one.reasons[0] for one in found for n in at([one.pair.line])}
    (filtered := WORK / "filtered.po").unlink(missing_ok=True)
    subprocess.run([pofilter(), "--progress=none", path, filtered], capture_output=True)
    keys = {(e.msgctxt, e.msgid) for e in polib.pofile(filtered)} if filtered.exists() else ()
    peer = {n for n in translated if (entries[n].msgctxt, entries[n].msgid) in keys}
    return entries, translated, rejected, reasons, peer


def accuracy(languages):
    rows, choose, total = [], random.Random(0), Counter()
    with (OUTPUT / "misses.txt").open("w") as misses, (OUTPUT / "flags.txt").open("w") as flags:
        for language in languages:
            counts = Counter()
            for path in catalogs(language):
                entries, translated, rejected, ours, peer = verdicts(path)
                counts.update(entries=len(translated), flagged=len(ours), peer_flagged=len(peer))
                counts.update(msgfmt=len(rejected))
                for number, reason in ours.items():
                    entry = entries[number]
                    texts = entry.msgid, entry.msgstr or entry.msgstr_plural
                    print(
                        language,
                        reason.kind,
                        reason.message,
                        *map(repr, texts),
                        sep="\t",
                        file=flags,
                    )
                damage(path, copy := WORK / path.name, choose)
                entries, _, rejected, ours, peer = verdicts(copy)
                counts.update(damaged=len(rejected), found=len(rejected & ours.keys()))
                counts.update(peer_found=len(rejected & peer))
                for entry in map(entries.__getitem__, sorted(rejected - ours.keys())):
                    texts = (
                        entry.flags,
                        entry.msgid,
                        entry.msgid_plural,
                        entry.msgstr or entry.msgstr_plural,
                    )
                    print(language, *map(repr, texts), sep="\t", file=misses)
            rows.append(_row(language, counts))
            total += counts
    header = ["Language", "Damaged, and rejected by `msgfmt -c`", "diglot", "pofilter"]
    print_table(
        [*header, "Untouched", "diglot", "`msgfmt -c`", "pofilter"], [*rows, _row("All", total)]
    )


def _row(name, counts):
    damaged, entries = counts["damaged"], counts["entries"]
    found = (f"{counts[key] / damaged:.2%}" for key in ("found", "peer_found"))
    flagged = (f"{counts[key] / entries:.2%}" for key in ("flagged", "msgfmt", "peer_flagged"))
    return [name, f"{damaged:,}", *found, f"{entries:,}", *flagged]


def speed(languages):
    small, tree = polib.POFile(), WORK / "tree"
    whole = polib.pofile(max(catalogs("de"), key=lambda path: path.stat().st_size))
    small.metadata = whole.metadata
    small.extend(islice(whole.translated_entries(), 1000))
    small.save(WORK / "de.po")
    for language in languages:
        shutil.copytree(catalogs(language)[0].parent, tree / language)
    audit = [*DIGLOT, "audit", "--rules-only", "--annotate", "text"]
    commands = {
        "`diglot --help`": [*DIGLOT, "--help"],
        "`--rules-only`, 1,000 strings": [*audit, WORK / "de.po"],
        "`--rules-only`, the whole tree": [*audit, tree],
        "pofilter, the whole tree": [pofilter(), "--progress=none", tree, WORK / "filtered"],
    }
    each = [*commands.values()]
    _print_times(commands, [*in_turns(each[:2], 15), *in_turns(each[2:], 1)])


def terms(_languages):
    """The terms are the memory's own shortest pairs, so that most sources have several."""
    memory = unpacked("memory/en-de.tsv")
    pairs = {(p.source, p.target) for p in diglot.read_corpus(memory)}
    words = (pair for pair in pairs if re.fullmatch(r"[^\W\d_]+(?: [^\W\d_]+)*", " ".join(pair)))
    chosen = sorted(words, key=lambda pair: (len(pair[0]), pair))[:10_000]
    diglot.write_corpus(chosen, glossary := WORK / "terms.tsv")
    audit = [
        *DIGLOT,
        "audit",
        memory,
        "--source-lang",
        "en",
        "--target-lang",
        "de",
        "-o",
        WORK / "r.html",
    ]
    commands = {
        "Audit `en-de`": audit,
        f"With {len(chosen):,} terms": [*audit, "--glossary", glossary],
    }
    _print_times(commands, in_turns([*commands.values()], 3))


def _print_times(names, costs):
    rows = [
        [n, f"{c.seconds:.2f} s", f"{c.megabytes:.0f} MB"]
        for n, c in zip(names, costs, strict=True)
    ]
    print_table(["Command", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    print_machine()
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    parts = [accuracy, speed, terms]
    for part in [one for one in parts if one.__name__ in sys.argv] or parts:
        part(DEV if "--dev" in sys.argv else TEST)
