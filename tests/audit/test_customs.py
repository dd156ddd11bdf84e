import pytest

from diglot import Pair
from diglot.audit.rules import rule_doubts


def told(pair, others):
    pairs = [Pair(*pair), *(Pair(*one) for one in others)]
    return [reason for index, reason in rule_doubts(pairs) if index == 0]


@pytest.mark.parametrize(
    ("kind", "source", "usual", "odd", "message", "marked"),
    [
        ("spaces", "Name: ", "Nom : ", "Nom :", "add the space", [" "]),
        ("spaces", "Name", "Nom", "  Nom", "remove the space at the start", ["  "]),
        ("access-key", "_Open", "_Ouvrir", "Ouvrir", "with “_”", ["_O"]),
        ("access-key", "E&xit", "終了(&X)", "終了", "with “&”", ["&x"]),
        ("punctuation", "It is done.", "完了。", "完了", "end with “.”", ["."]),
        ("punctuation", "Save as...", "Sichern …", "Sichern.", "end with “…”", ["...", "."]),
        ("punctuation", "It is done", "Es ist gut", "Es ist gut!", "remove the last “!”", ["!"]),
    ],
)
def test_a_pair_is_judged_by_what_the_others_do(kind, source, usual, odd, message, marked):
    [reason] = told((source, odd), [(source, usual)] * 20)
    assert (reason.kind, message in reason.message) == (kind, True)
    spans = [(source, reason.source_spans), (odd, reason.target_spans)]
    assert [text[start:end] for text, own in spans for start, end in own] == marked
    assert not told((source, odd), [(source, odd)] * 20)
    assert not told((source, odd), [(source, odd), (source, usual)] * 10)
    assert not told((source, usual), [(source, odd)] * 20)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Name: ", "名前："),
        ("Is it done?", "Έγινε;"),
        ("Is it done?", "هل تم؟"),
        ('He said "no".', "Er sagte „nein.“"),
        ("<b>It is done</b>.", "<b>Es ist gut.</b>"),
        ("_Name:", "名前：(_N)"),
        ("Minimum", "Min."),
        ("R&D", "Forschung"),
    ],
)
def test_the_same_thing_in_another_way(source, target):
    assert not told((source, target), [(source, source)] * 20)


def test_together_they_never_flag():
    odd = " _Save it now: ", "Jetzt sichern"
    reasons = told(odd, [(" _Open it now: ", " _Jetzt öffnen: ")] * 10)
    assert {reason.kind for reason in reasons} == {"spaces", "access-key", "punctuation"}
    assert sum(reason.risk for reason in reasons) < 0.5
    assert "punctuation" not in [reason.kind for reason in told(odd, [])]
