"""Which columns, keys and forms belong to which language."""

import pytest

from diglot import InputError, tokenize

OPEN = [("Open", "Öffnen")]


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("English,Deutsch", "Open,Öffnen", {}),
        ("ID,English,Simplified Chinese", "1,Open,Öffnen", {}),
        ("No,English,Deutsch", "1,Open,Öffnen", {}),
        ("id,en", "Open,Öffnen", {}),
        ("source,de", "Open,Öffnen", {}),
        ("translation,English", "Öffnen,Open", {}),
        ("target_de,source_id,source_en_US", "Öffnen,1,Open", {}),
        ("eng_Latn,deu_Latn", "Open,Öffnen", {"target_lang": "de"}),
        ("source,fr,de", "Open,Ouvrir,Öffnen", {"source_lang": "en", "target_lang": "de"}),
        ("source,target_fr,target_de", "Open,Ouvrir,Öffnen", {"target_lang": "de"}),
    ],
)
def test_headers(file, sides, header, row, options):
    assert sides(file("a.csv", f"{header}\n{row}\n"), **options) == OPEN


@pytest.mark.parametrize(
    ("header", "cause"), [("id,English,Tgt.", "only en is recognised"), ("source,de,fr", "de, fr")]
)
def test_unclear_headers_are_refused(file, sides, header, cause):
    with pytest.raises(InputError, match=cause):
        sides(file("a.csv", f"{header}\n1,2,3\n"))


def test_the_words_source_and_target_may_be_a_pair(file, sides):
    assert len(sides(file("a.tsv", "a\tb\nc\td\nSource\tTarget\ne\tf\n"))) == 4


def test_a_column_may_give_each_rows_language(file, sides):
    path = file("a.csv", "source,target,Target Language\nOpen,Ouvrir,fr\nOpen,Öffnen,German\n")
    assert sides(path, target_lang="de") == OPEN
    with pytest.raises(InputError, match="several target languages"):
        sides(path)


def test_json_keys_may_change_their_order_and_their_languages(file, sides):
    text = '{"en": "Open", "de": "Öffnen"}\n{"de": "Öffnen", "en": "Open"}\n'
    assert sides(file("a.jsonl", text)) == OPEN * 2
    path = file("b.jsonl", '{"en": "Open", "fr": "Ouvrir"}\n' + text)
    assert sides(path, source_lang="en", target_lang="de") == OPEN * 2


def test_short_keys_beside_source_and_target_are_no_languages(file, sides):
    path = file("a.jsonl", '{"id": 1, "ts": 5, "source": "Open", "target": "Öffnen"}\n')
    assert sides(path, target_lang="de") == OPEN


def test_the_two_chinese_scripts_are_two_languages(file, sides):
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>Open</seg></tuv>'
        f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv></tu>'
        for tag, text in (("zh-CN", "打开"), ("zh-TW", "打開"))
    )
    path = file("a.tmx", f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>')
    assert sides(path, target_lang="zh-CN") == [("Open", "打开")]
    with pytest.raises(InputError, match=r"(?i)zh-cn, zh-tw"):
        sides(path)


def test_an_escape_in_an_address_is_no_placeholder():
    assert not {"%2F", "%2", "%20"} & {token.text for token in tokenize("x.org/a%2Fb%20c")}
