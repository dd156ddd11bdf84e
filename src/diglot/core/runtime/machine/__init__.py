"""From a kernel to machine code, and back from the disk. Only compiling loads Numba."""
