"""What every engine stands on: errors, files, token arrays, kernels, shards, the model store."""
