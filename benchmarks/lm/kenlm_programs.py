"""KenLM, the peer of the language-model benchmarks. Run this file to build it ahead of them.

`lmplz` and `build_binary` are taken from PATH or else built from KenLM's source package, which
needs a C++ compiler, CMake and Boost (on Debian: libboost-program-options-dev, libboost-system-dev,
libboost-thread-dev and libboost-test-dev). The `kenlm` module comes from the wheel `ufal-kenlm`.
"""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

from benchmarks.harness import peer_environment


def program(name: str) -> Path:
    """The path of `lmplz` or `build_binary`."""
    if on_path := shutil.which(name):
        return Path(on_path)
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


def module_command(*arguments: object) -> list[str]:
    script = Path(__file__).with_name("kenlm_module.py")
    return [str(part) for part in (_environment() / "python", script, *arguments)]


def ask_module(*arguments: object) -> dict:
    """Run a job of lm_kenlm_module.py."""
    done = subprocess.run(module_command(*arguments), check=True, capture_output=True)
    return json.loads(done.stdout)


def _environment() -> Path:
    return peer_environment("kenlm", "ufal-kenlm")


if __name__ == "__main__":
    print(program("lmplz"), program("build_binary"), sep="\n")
