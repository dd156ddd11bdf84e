"""KenLM, the peer of the language-model benchmarks. Run this file to build it ahead of them.

Its programs are taken from PATH or else built from KenLM's source package, which needs a C++
compiler, CMake and Boost (on Debian: libboost-program-options-dev, libboost-system-dev,
libboost-thread-dev and libboost-test-dev). The `kenlm` module comes from the wheel `ufal-kenlm`.
"""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

from benchmarks.harness import OUTPUT, Cost, measure, peer_environment
from benchmarks.lm.queries import oanc


def program(name: str) -> Path:
    """The path of `lmplz`, `build_binary` or `query`."""
    if on_path := shutil.which("lmplz"):  # another program may be called `query`
        return Path(on_path).with_name(name)
    folder = _environment().parent
    build = folder / "build"
    if not (build / "bin" / name).exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary", "kenlm", "kenlm==0.3.0"]
        subprocess.run([_environment() / "pip", *download, "--dest", folder], check=True)
        with tarfile.open(folder / "kenlm-0.3.0.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        configure = ["-S", folder / "kenlm-0.3.0", "-B", build, "-DCMAKE_BUILD_TYPE=Release"]
        subprocess.run(["cmake", *configure], check=True)
        subprocess.run(["cmake", "--build", build, "--target", name], check=True)
    return build / "bin" / name


def run_lmplz(arpa: Path) -> Cost:
    return measure([program("lmplz"), "-o", 5, "-S", "2G", "-T", arpa.parent], oanc("train"), arpa)


def oanc_model(layout: str) -> Path:
    """KenLM's 5-gram of `oanc` as "arpa", "probing" or "trie", made on first use."""
    if not (path := OUTPUT / f"oanc.kenlm.{layout}").exists():
        OUTPUT.mkdir(exist_ok=True)
        draft = path.with_suffix(".draft")
        if layout == "arpa":
            run_lmplz(draft)
        else:
            measure([program("build_binary"), layout, oanc_model("arpa"), draft])
        draft.rename(path)
    return path


def query_command(layout: str) -> list[object]:
    """It scores `oanc.test`."""
    script = 'exec "$0" -v summary "$1" < "$2"'
    return ["sh", "-c", script, program("query"), oanc_model(layout), oanc("test")]


def module_command(*arguments: object) -> list[str]:
    script = Path(__file__).with_name("kenlm_module.py")
    return [str(part) for part in (_environment() / "python", script, *arguments)]


def ask_module(*arguments: object) -> dict:
    """Run a job of kenlm_module.py."""
    done = subprocess.run(module_command(*arguments), check=True, capture_output=True)
    return json.loads(done.stdout)


def _environment() -> Path:
    return peer_environment("kenlm", "ufal-kenlm")


if __name__ == "__main__":
    print(program("query"), oanc_model("probing"), oanc_model("trie"), sep="\n")
