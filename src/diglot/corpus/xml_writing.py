"""Pairs as TMX 1.4 or XLIFF 1.2, the versions that every tool imports."""

from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from xml.sax.saxutils import quoteattr

from diglot.corpus.inline import NOT_IN_XML, escaped, interleaved
from diglot.corpus.pairs import Code, Codes, Pair

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def tmx_text(pairs: Iterable[Pair], source_lang: str, target_lang: str) -> Iterator[str]:
    source_lang, target_lang = _attribute(source_lang), _attribute(target_lang)
    made_by = version("diglot")
    yield (
        f'{_DECLARATION}<tmx version="1.4">\n'
        f'  <header creationtool="diglot" creationtoolversion="{made_by}" segtype="sentence"'
        f' o-tmf="diglot" adminlang="en" srclang={source_lang} datatype="unknown"/>\n  <body>\n'
    )
    for pair in pairs:
        yield f"    <tu tuid={_attribute(pair.unit)}>\n" if pair.unit else "    <tu>\n"
        if pair.context:
            yield f'      <prop type="x-context">{escaped(pair.context)}</prop>\n'
        source = _segment(pair.source, pair.source_codes, _tmx_code)
        target = _segment(pair.target, pair.target_codes, _tmx_code)
        yield (
            f"      <tuv xml:lang={source_lang}><seg>{source}</seg></tuv>\n"
            f"      <tuv xml:lang={target_lang}><seg>{target}</seg></tuv>\n    </tu>\n"
        )
    yield "  </body>\n</tmx>\n"


def xliff_text(pairs: Iterable[Pair], source_lang: str, target_lang: str) -> Iterator[str]:
    """Ids must be unique, so units are numbered, and a pair's own id becomes its `resname`."""
    yield (
        f'{_DECLARATION}<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'  <file original="corpus" datatype="plaintext" source-language={_attribute(source_lang)}'
        f" target-language={_attribute(target_lang)}>\n    <body>\n"
    )
    for number, pair in enumerate(pairs, 1):
        name = f" resname={_attribute(pair.unit)}" if pair.unit else ""
        source = _segment(pair.source, pair.source_codes, _xliff_code)
        target = _segment(pair.target, pair.target_codes, _xliff_code)
        yield (
            f'      <trans-unit id="{number}"{name} xml:space="preserve">\n'
            f"        <source>{source}</source>\n        <target>{target}</target>\n"
        )
        if pair.context:
            context = f'<context context-type="x-context">{escaped(pair.context)}</context>'
            yield f'        <context-group purpose="information">{context}</context-group>\n'
        yield "      </trans-unit>\n"
    yield "    </body>\n  </file>\n</xliff>\n"


def _attribute(value: str) -> str:
    return quoteattr(NOT_IN_XML.sub(" ", value))


def _segment(text: str, codes: Codes, written: Callable[[Code, bool], str]) -> str:
    if not codes:
        return escaped(text)
    opened, closed = ({c.id for c in codes if c.kind == kind} for kind in ("open", "close"))
    paired = opened & closed
    return interleaved(text, [(code.offset, written(code, code.id in paired)) for code in codes])


def _element(tag: str, attributes: str, native: str) -> str:
    return f"<{tag} {attributes}" + (f">{escaped(native)}</{tag}>" if native else "/>")


def _tmx_code(code: Code, is_paired: bool) -> str:
    number, opens = f'"{code.id}"', code.kind == "open"
    if code.kind == "alone":
        return _element("ph", f"x={number}", code.native)
    if not is_paired:
        return _element("it", f'pos="{"begin" if opens else "end"}" x={number}', code.native)
    if opens:
        return _element("bpt", f"i={number} x={number}", code.native)
    return _element("ept", f"i={number}", code.native)


def _xliff_code(code: Code, is_paired: bool) -> str:
    number = f'"{code.id}"'
    if code.kind != "alone" and not is_paired:
        return _element("it", f'id={number} pos="{code.kind}"', code.native)
    with_native, without = {"alone": ("ph", "x"), "open": ("bpt", "bx"), "close": ("ept", "ex")}[
        code.kind
    ]
    return _element(with_native if code.native else without, f"id={number}", code.native)
