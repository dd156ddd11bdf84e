"""A new target in a unit of TMX."""

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES
from diglot.corpus.formats.tmx.reading import segments_of
from diglot.corpus.units import Edit, Entry
from diglot.corpus.xml.editing import UnitText, with_attribute
from diglot.corpus.xml.segments import read_contents
from diglot.corpus.xml.targets import target_markup
from diglot.text import languages


def change(text: UnitText, entry: Entry, edit: Edit, file: CorpusFile) -> None:
    origin, old, new = entry.origin, entry.pairs[0], edit.pairs[0]
    file.changes[NO_STATES] += new.state not in (old.state, "translated")
    if (new.target, new.target_codes) == (old.target, old.target_codes):
        return
    source, target = segments_of(origin)
    markup = target_markup(text, *read_contents(source, target, {}), new, file, has_cp=False)
    name = source.name if source else "seg"
    if target:
        text.set_content(target, markup)
    elif origin.target:
        text.add_inside(origin.target, f"<{name}>{markup}</{name}>")
    elif tag := origin.target_tag or new.target_lang:
        key = "xml:lang" if "xml:lang" in origin.source.attributes else "lang"
        opening = with_attribute(f"<{origin.source.name}>", key, languages.standard_tag(tag))
        variant = f"{opening}<{name}>{markup}</{name}></{origin.source.name}>"
        text.add_after(origin.unit.children("tuv")[-1], variant)
    else:
        raise InputError(f"{new.place}: name the new target's language with --target-lang")
