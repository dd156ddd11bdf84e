import subprocess
import sys

import diglot


def test_help_loads_nothing_heavy():
    program = (
        "import sys, diglot.cli.main as cli; cli.run(['--help']);"
        "print(sorted({'numba', 'numpy', 'pyarrow', 'torch'} & set(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "Usage: diglot" in printed
    assert printed.endswith("[]\n")


def test_version(cli):
    assert cli("--version").out == f"diglot {diglot.__version__}\n"


def test_a_misspelt_option_is_an_error(cli):
    status, _, err = cli("--quite")
    assert status == 2
    assert "--quite" in err


def test_every_public_name_resolves():
    assert [getattr(diglot, name).__name__ for name in diglot.__all__] == diglot.__all__


def test_quiet_may_stand_on_either_side_of_the_command(cli):
    assert cli("align", "-", stdin="a ||| b").err
    for line in ("-q align -", "align - -q", "align --quiet -"):
        assert cli(*line.split(), stdin="a ||| b").err == ""


def test_no_summary_is_cut_short(cli):
    for group in ([], ["lm"], ["vocab"], ["quality"]):
        assert "..." not in cli(*group, "--help").out.partition("Commands:")[2]
