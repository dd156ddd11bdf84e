"""How work is run: compiled kernels, shards, memory limits, checkpoints and the cluster."""
