"""When two tokens are the same word to a translator."""

import re
import unicodedata
from functools import lru_cache

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese, with their punctuation
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
    "\U00020000-\U0003ffff]"
)

_ACCESS_KEY = re.compile(r"(?<=\w)[~&](?=\w)")
_ONE_FOR_ONE = str.maketrans("İΣς’", "iσσ'")  # `lower` alone would change lengths or look ahead


def plain(token: str) -> str:
    """Composed, and without the mark of a menu's access key, as in "Op~en"."""
    return unicodedata.normalize("NFC", _ACCESS_KEY.sub("", token))


@lru_cache(maxsize=1 << 14)
def fold(token: str) -> str:
    """`plain` in lower case, letter for letter. Placeholders keep their case: %s is not %S."""
    if token[:1] in "%${<&":
        return token
    return plain(token).translate(_ONE_FOR_ONE).lower()
