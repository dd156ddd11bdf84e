"""N-gram language models with exact top-k word prediction."""
