"""Scripts that put no spaces between words."""

import re

# Thai, Lao, Tibetan, Burmese, Khmer, and Chinese and Japanese with their punctuation
UNSPACED_LETTERS = (
    "\u0e00-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff"
    "\uff01-\uff9f\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
