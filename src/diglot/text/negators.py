"""The words that negate, in languages that have such words. The lists are model-written."""

from functools import cache

import pyarrow.compute as pc

from diglot.core.columns import Column
from diglot.text.folding import fold

_ENGLISH_VERBS = (
    "ai are ca could did do does had has have is must need sha should was were wo would"
)
_NEGATORS = {
    "en": "not no cannot never none nothing nobody nowhere neither nor without "
    + " ".join(f"{verb}n't" for verb in _ENGLISH_VERBS.split()),
    "af": "nie geen nooit niks sonder",
    "ar": "لا لم لن ليس ليست غير بدون دون ولا ولم",
    "be": "не няма ні ніколі нічога без нельга",
    "bg": "не няма нито никога нищо без",
    "bs": "ne nije nisu nema nikad nikada ništa bez neće",
    "ca": "no mai res sense ni",
    "cs": "ne není nejsou nelze nikdy nic bez žádný žádná žádné ani",
    "da": "ikke ingen intet aldrig uden hverken",
    "de": "nicht kein keine keinen keinem keiner keines nie niemals nichts ohne weder",
    "el": "δεν δε μη μην όχι ποτέ χωρίς ούτε",
    "eo": "ne neniu neniam nenio sen",
    "es": "no nunca nada ningún ninguna ninguno sin ni",
    "et": "ei ega pole mitte ära ilma",
    "eu": "ez gabe inoiz",
    "fi": "ei en et emme eivät eikä älä ilman",
    "fr": "ne n' pas jamais rien aucun aucune sans ni non",
    "gl": "non nunca nada ningún ningunha sen nin",
    "he": "לא אין אל ללא בלי אינו אינה שלא ולא",
    "hi": "नहीं न मत बिना",
    "hr": "ne nije nisu nema nikad nikada ništa bez neće",
    "hu": "nem ne nincs nincsenek sem soha nélkül",
    "id": "tidak tak bukan jangan belum tanpa",
    "is": "ekki enginn engin ekkert aldrei án",
    "it": "non mai niente nessun nessuna nessuno senza né",
    "ja": "ない しない なし せん なかっ なく ず",
    "ko": "않습니다 않음 않은 않는 않았습니다 없습니다 없음 없는 없이 아닙니다 아님 못했습니다",
    "lt": "ne nėra be niekada",
    "lv": "ne nav bez nekad",
    "mk": "не нема ниту никогаш без",
    "ms": "tidak tak bukan jangan belum tanpa tiada",
    "nl": "niet geen nooit niets zonder noch",
    "nn": "ikkje ingen aldri utan",
    "no": "ikke ingen aldri uten verken",
    "pl": "nie nigdy nic bez ani żaden żadnych",
    "pt": "não nunca nada nenhum nenhuma sem nem",
    "ro": "nu niciodată nimic niciun nicio fără nici",
    "ru": "не нет ни никогда ничего без нельзя",
    "sk": "nie nikdy nič bez žiadny žiadna žiadne ani",
    "sl": "ne ni niso nima nikoli nič brez",
    "sq": "nuk mos jo pa asnjë kurrë",
    "sr": "не није нису нема никад без неће ne nije nisu nema nikad bez neće",
    "sv": "inte ej ingen inget inga aldrig utan varken",
    "th": "ไม่",
    "tr": "değil yok asla hiçbir",
    "uk": "не немає ні ніколи нічого без",
    "vi": "không chưa đừng chẳng",
    "zh": "不 不存在 不能 不是 不会 不要 不可 没有 没 无 无法 未 非 沒有 沒 無 無法 不會",
}
# Where a verb is negated by a prefix: the prefix, and the common words that only start like it.
_PREFIXES = {
    "cs": ("ne", "nebo|neboť|neboli|než|nej[^sd].*|necha.*|nechá.*|neutr.*|neg.*|net|new|next"),
    "sk": ("ne", "nech|než|necha.*|nechá.*|nejak.*|neskôr|neskor.*|neutr.*|neg.*|net|new|next"),
    "lt": ("ne", "nes|nei|net|negu|nebent|neutr.*|new|next"),
    "lv": ("ne", "nekā|nevis|nedēļ.*|neutr.*|neg.*|net|new|next"),
}


def without_prefix(folded_words: Column, language: str) -> Column:
    """Each word without the prefix that negates it."""
    if language not in _PREFIXES:
        return folded_words
    prefix, others = _PREFIXES[language]
    bare = pc.replace_substring_regex(folded_words, rf"^{prefix}(\pL{{2,}})$", r"\1")
    return pc.if_else(pc.match_substring_regex(folded_words, f"^(?:{others})$"), folded_words, bare)


@cache
def negators(language: str) -> list[str]:
    """Folded. `language` is a code of the identifier."""
    return [fold(word) for word in _NEGATORS.get(language, "").split()]
