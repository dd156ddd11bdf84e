"""KenLM, the peer of the language-model benchmarks, built from its source package on first use.

Building needs a C++ compiler, CMake and Boost (on Debian: libboost-program-options-dev,
libboost-system-dev, libboost-thread-dev and libboost-test-dev).
"""

import shutil
import subprocess
import tarfile
from pathlib import Path

from harness import peer_environment


def kenlm_programs() -> Path:
    """A folder with `lmplz`, `build_binary`, and a `python` that has the `kenlm` module."""
    programs = peer_environment("kenlm", "ufal-kenlm")
    if not (programs / "build_binary").exists():
        folder = programs.parent
        download = ["download", "--quiet", "--no-deps", "--no-binary", "kenlm", "kenlm==0.3.0"]
        subprocess.run([programs / "pip", *download, "--dest", folder], check=True)
        with tarfile.open(folder / "kenlm-0.3.0.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        build = folder / "build"
        configure = ["-S", folder / "kenlm-0.3.0", "-B", build, "-DCMAKE_BUILD_TYPE=Release"]
        subprocess.run(["cmake", *configure], check=True)
        for name in ("lmplz", "build_binary"):
            subprocess.run(["cmake", "--build", build, "--target", name], check=True)
            shutil.copy(build / "bin" / name, programs)
    return programs


if __name__ == "__main__":
    print(kenlm_programs())
