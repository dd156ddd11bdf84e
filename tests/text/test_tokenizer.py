import random

import pytest

from diglot import tokenize


def words(text):
    return [token.text for token in tokenize(text)]


@pytest.mark.parametrize(
    "placeholder",
    [
        *"%s %1$s %-5.2f %lld %(name)s %1 %@ %% %PRODUCTNAME %PATH% {} {0} {name} {0:.2f}".split(),
        *"${name} $(ARG1) $name$ {{name}} <b> </b> <br/> <0> &amp; &#160;".split(),
        "{{ user.name }}",
        '<a href="x y" id=3>',
        "<br />",
    ],
)
def test_placeholders_stay_whole(placeholder):
    assert words(f"Open ({placeholder}) now") == ["Open", "(", placeholder, ")", "now"]
    assert words(f"文件{placeholder}保存") == ["文件", placeholder, "保存"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't pay 3.50, it's 100% sure.", "Don't pay 3.50 , it's 100 % sure ."),
        ("L’eau qu'il boit aujourd'hui", "L’ eau qu' il boit aujourd'hui"),
        ("eine 5%ige Lösung", "eine 5 % ige Lösung"),
        ("a < b and c > d", "a < b and c > d"),
        ("<no file given>", "< no file given >"),
        ("私は学生です。", "私 は 学生 です 。"),
        ("保存文件", "保存 文件"),
        ("สวัสดีครับ", "สวัสดี ครับ"),
        ("oui\u202f!\xa0non", "oui ! non"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_offsets_count_characters_after_emoji():
    assert tokenize("😀👨‍👩‍👧猫 a") == [("😀", 0, 1), ("👨‍👩‍👧", 1, 6), ("猫", 6, 7), ("a", 8, 9)]


@pytest.mark.parametrize("seed", range(10))
def test_tokens_cover_all_but_whitespace(seed):
    rng = random.Random(seed)
    pieces = [*"ab1 .'%{}<>/$&;\t\n\0é猫の😀\u0301\u200d\u2028\ufeff", "l'", "%s", "<a b='c d'>"]
    for _ in range(100):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        position = 0
        for token in tokenize(text):
            assert token.text == text[token.start : token.end]
            assert token.start >= position
            assert token.text.strip()
            assert not text[position : token.start].strip()
            position = token.end
        assert not text[position:].strip()


def test_an_access_key_does_not_split_its_word():
    words = [token.text for token in tokenize("😀E&xit, Ö~ffnen ~Datei R&D")]
    assert words == ["😀", "E&xit", ",", "Ö~ffnen", "~", "Datei", "R", "&", "D"]
