"""From text to words: conventions of case, and runs of letters without any."""
