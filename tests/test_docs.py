"""The examples of the docs and of the docstrings run as they stand."""

import doctest
import re
import shlex
import subprocess
import sys
from functools import cached_property
from importlib import import_module
from pathlib import Path

import api_reference
import pytest
import typer
from align.toy import pharaoh_text, toy_corpus
from released.interface import python_names
from released.models import FORMAT_1, load_quality_model

import diglot
from diglot.cli.main import application

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(`+).+?\1", "code", page.read_text())
    for file, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def blocks(page, *kinds):
    return re.findall(rf"```(?:{'|'.join(kinds)})\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(*kinds):
    pages = [page for page in PAGES if blocks(page, *kinds)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    if page.name == "tutorial.md":
        assert cli("demo", "-o", "tour").status == 0
    if page.name == "quality.md":  # the built-in model's encoder is a download of 1.9 GB
        small = load_quality_model(FORMAT_1)
        monkeypatch.setattr(diglot.QualityModel, "load", lambda: small)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["diglot"] is diglot


@pytest.fixture
def named_files(tmp_path, monkeypatch):
    """A working folder with the files that the commands in the docs read."""
    monkeypatch.chdir(tmp_path)
    toy = toy_corpus(120, 1)
    pairs = [*toy.pairs, ("the file", "le fichier"), ("a file", "un fichier")]
    Path("locale").mkdir()
    for name in ("corpus.txt", "memory.tsv", "memory.tmx", "reviewed.tmx", "job.xlf"):
        diglot.write_corpus(pairs, name, source_lang="en", target_lang="de")
    entries = (f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in dict(pairs).items())
    Path("locale/ja.po").write_text("".join(entries))
    diglot.write_corpus([("the <b>file</b>", "le fichier")], source="page.en", target="page.de")
    Path("new.po").write_text('msgid "the file"\nmsgstr ""\n')
    Path("gold.txt").write_text(pharaoh_text(toy.links[:10]))
    Path("src").mkdir()
    for name in ("Main.java", *(f"src/Part{number}.java" for number in range(12))):
        Path(name).write_text(f"class {Path(name).stem} {{ int maxFileSize = 10; }}\n")


def check_usage(words):
    command = typer.main.get_command(application())
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context("diglot", words).params


@pages_with("sh", "console")
def test_commands_run(page, named_files, cli):
    """Those that need a download, a server or a cluster are only parsed."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    lines += re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE)
    text, printed = page.read_text(), ""
    for line in sorted(lines, key=text.index):
        if not re.match(r"diglot|echo|printf", line):
            continue
        output = ""
        for stage in line.split("  #")[0].split(" | "):
            command, _, saved = stage.partition(" > ")
            program, *words = shlex.split(command)
            if program != "diglot":
                output = subprocess.check_output([program, *words], input=output, text=True)
            elif {"quality", "serve", "--encoder", "--scheduler"} & set(words):
                check_usage(words)
            else:
                status, output, err = cli(*words, stdin=output)
                assert status == 0, (line, err)
                printed += output + err
            if saved:
                Path(saved.strip()).write_text(output)
    if page.name == "tutorial.md":
        printed += Path("notebook-fr.po").read_text()
        for shown in re.findall(r"(?m)^[^$\n].*", "".join(blocks(page, "console", "po"))):
            assert re.search(re.escape(shown).replace("…", ".*"), printed), shown


def test_the_api_reference_is_current():
    assert api_reference.PAGE.read_text("utf-8") == api_reference.page(), "see api_reference.py"


def test_docstring_examples_hold():
    modules = {import_module(getattr(diglot, name).__module__) for name in diglot.__all__}
    modules |= set(map(import_module, ["diglot.text.folding", "diglot.text.messages.parser"]))
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 3
    assert not any(result.failed for result in results)


def test_every_public_member_has_a_docstring():
    """Fields are described by their class."""
    lines = list(python_names())
    homes = [module for name, module in sys.modules.items() if name.startswith("diglot.")]
    for line in lines:
        owner, _, member = line.partition("(")[0].rpartition(".")
        kinds = {vars(home).get(owner) for home in homes if "web" not in home.__name__} - {None}
        for kind in kinds or [diglot]:
            found = getattr(kind, member, None)
            if callable(found) or isinstance(found, property | cached_property):
                assert found.__doc__, line
                assert not found.__doc__.startswith(f"{member}("), line
