"""Which of the aligner's inner loops compile to vector instructions on this x86 processor.

python -m benchmarks.align.vector_code
"""

import os
import re
import tempfile
from importlib import import_module

from benchmarks.harness import print_machine, print_table

# With all that they call, which the compiler pastes into them.
KERNELS = [
    "jumps._forward",
    "jumps._backward",
    "positions.normalize",
    "translation._fill",
    "expectation._shares",
]
ARITHMETIC = r"\bv(?:add|sub|mul|div|max|fn?madd\d+)"


def main() -> None:
    import diglot

    pairs = [("a b c", "x y z"), ("a c", "x z")]
    diglot.Aligner.train(pairs).align(pairs)
    rows = []
    for name in KERNELS:
        module, _, function = name.partition(".")
        compiled = getattr(import_module(f"diglot.align.em.{module}"), function)
        code = "".join(compiled.inspect_asm().values())
        kinds = r"p[sd]\s.*zmm", r"p[sd]\s.*ymm", r"s[sd]\s"
        rows.append([f"`{name}`", *(len(re.findall(ARITHMETIC + kind, code)) for kind in kinds)])
    print_table(["Arithmetic instructions", "512 bits", "256 bits", "Scalar"], rows)


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as empty:  # Numba cannot show code that it had cached
        os.environ["NUMBA_CACHE_DIR"] = empty
        main()
