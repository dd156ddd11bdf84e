"""Which of the aligner's inner loops compile to vector instructions on this x86 processor.

python -m benchmarks.align.vector_code
"""

import re
from pkgutil import resolve_name

from benchmarks.harness import print_machine, print_table
from diglot.core.runtime.machine.ahead import plan
from diglot.core.runtime.machine.compiler import assembly

# With all that they call, which the compiler pastes into them.
KERNELS = [
    "jumps:_forward_backward",
    "positions:normalize",
    "translation:_fill",
    "expectation:_shares",
]
ARITHMETIC = r"\bv(?:add|sub|mul|div|max|fn?madd\d+)"


def main() -> None:
    rows = []
    for name in KERNELS:
        step = next(step for step in plan() if step.kernel == f"diglot.align.em.{name}")
        code = assembly(resolve_name(step.kernel), step.signature)
        kinds = r"p[sd]\s.*zmm", r"p[sd]\s.*ymm", r"s[sd]\s"
        rows.append([f"`{name}`", *(len(re.findall(ARITHMETIC + kind, code)) for kind in kinds)])
    print_table(["Arithmetic instructions", "512 bits", "256 bits", "Scalar"], rows)


if __name__ == "__main__":
    print_machine()
    main()
