import random
import re
import string
import time

import pytest
from icu4py.messageformat import MessageFormat

from diglot.text.codes import Code
from diglot.text.messages.parser import parse_message, parse_translation


def parts(text, *syntax):
    message = parse_message(text, syntax=syntax)
    return [message.markup(part) for part in message.parts]


def arguments(text, *syntax):
    return [(one.name, one.type) for one in parse_message(text, syntax=syntax).arguments]


def faults(source, target, *syntax):
    message = parse_translation(target, parse_message(source, syntax=syntax), syntax=syntax)
    return [target[slice(*fault.span)] for fault in message.faults]


@pytest.mark.parametrize(
    "mark",
    [
        *"%s %2$-5.2f %lld %zu %*d %2$.*1$s %'d %Id %,d %<PRIu64> %@ %#@files@ %qs %q+D".split(),
        *"%(name)s %(a.b)05d %<name>s %<n>.2f %{name} %1 %L1 %n %name% %user_id% %NAME %title".split(),
        *"{} {0} {name} {a.b[0]!r:>{w}} {0,-10} {0:N2} {{name}} {{{raw}}} {$n} {-brand}".split(),
        *"$1 $name ${name} ${a:-b} $(ARG1) $NAME$ $t(common.name) <br> <0/> <!--x--> {1> <1}".split(),
        *("{0:yyyy-MM-dd HH:mm}", "{0, number, integer}", "{{val, number}}", "{{- name}}"),
        *("{ $file }", '{ -brand(case: "gen") }', "{ NUMBER($n, style: 1) }", "{% endif %}"),
        *("<input disabled>", "<a href='x>y' download>", '<img src="a.png" />', "<my-tag a=b>"),
    ],
)
def test_a_mark_is_one_part(mark):
    assert parts(f"Open {mark}, please") == parts(f"開く{mark}。") == [mark]


@pytest.mark.parametrize(
    "text",
    [
        *("50%-ra", "10%-a él", "%50 indirim", "%100'den", "Wrong %-encoding", "5%ige", "20%off"),
        *(
            "50% off",
            "x.org/a%2Fb%20c%C3%A9",
            "$5 or $49",
            "$1.50",
            "$1 million",
            "a < b and c > d",
        ),
        *(
            "<no file given>",
            "{a|b}",
            "{color: red}",
            "char **argv, char **env",
            "a[i](x)",
            "2 * 3",
        ),
        "`foo' and `bar'",
    ],
)
def test_prose_is_no_part_and_no_fault(text):
    assert parse_message(text)[1:] == ((), (), ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%dx%d %lld%% %sfile%s", ["%d", "%d", "%lld", "%%", "%s", "%s"]),
        ("%1KB in %2m", ["%1", "%2"]),
        ("%<a %wd%> dllimport%'d <unnamed %s>", ["%<", "%wd", "%>", "%'", "%s"]),
        ("%2d of %02d", ["%2d", "%02d"]),
        ("%PRODUCTNAME%VERSION %a%%b%", ["%PRODUCTNAME", "%VERSION", "%a", "%%"]),
        ("%first%%last%", ["%first%", "%last%"]),
        ("a **b *c* d** [e](/f)", ["**", "*", "*", "**", "[", "](/f)"]),
        (":ref:`A <b>` ``c`` `d <http://e>`_", [":ref:`", "<b>`", "``", "``", "`", "<http://e>`_"]),
        (
            "{n, plural, one {{n}} other {# x}}",
            ["{n, plural,", "one {", "{n}", "}", "other {", "#", "}", "}"],
        ),
        ("{0,choice,0#no|1<{0} x}", ["{0,choice,", "0#", "|1<", "{0}", "}"]),
        ("{ $n ->\n [one] a\n *[other] { $n }\n}", ["{ $n ->", "[one]", "*[other]", "{ $n }", "}"]),
    ],
)
def test_neighbours_are_told_apart(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    ("text", "syntax", "expected"),
    [
        ("%.*s has %i", (), [("1", "d"), ("2", "s"), ("3", "d")]),
        ("%3$d %2$.*1$s", (), [("3", "d"), ("1", "d"), ("2", "s")]),
        ("%x %lu %<PRIx64> %lf", (), [("1", "u"), ("2", "lu"), ("3", "u64"), ("4", "f")]),
        ('<a href="%(url)s">{}</a>', (), [("url", "s"), ("0", "")]),
        ("%2$s %3$m", (), [("2", "s"), ("m", "m")]),
        ("20% off", ("c",), [("1", "u")]),
        ("%s %1", ("no-c",), [("1", "")]),
        ("%name%", ("c",), [("1", "n")]),
        ("%s%n", ("java-printf",), [("1", "s"), ("n", "n")]),
        ("{{{a}}}", ("python-brace",), [("a", "")]),
        ("l'{0} '{1}", ("java",), [("1", "")]),
        ("l'eau {a} '{b}'", ("icu",), [("a", "")]),
        ("%d.%m.%Y", (), []),
    ],
)
def test_arguments_by_number_name_and_type(text, syntax, expected):
    assert arguments(text, *syntax) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%d%% done", "%d% fertig", ["%"]),
        ("Half", "50 %", []),
        ("%s to %s", "%2$s nach %s", ["%2$s"]),
        ("Hi {a}", "Hallo {a}}", ["}"]),
        ("Hi {a}", "Hallo {a, du", ["{"]),
        ("Hi {a}", "Hallo {a} {x|y}", []),
        ("{n, plural, other {#}}", "{n, plural, one {#}}", ["{n, plural,"]),
        ("{n, plural, other {#}}", "{n, plural, other {#}", ["{n, plural,"]),
        ("{n, plural, other {#}}", "{n, pluriel, other {#}}", ["pluriel"]),
        ("{ $n ->\n*[other] a\n}", "{ $n ->\n[other] a\n}", ["{ $n ->"]),
    ],
)
def test_a_translation_is_held_to_its_sources_syntax(source, target, expected):
    assert faults(source, target) == expected


def test_branches_know_their_selectors():
    message = parse_message("a {g, select, x {b} other {{n, plural, =1 {c} other {d}}}} e")
    found = [(message.text[b.start : b.end], [s.key for s in b.path]) for b in message.branches]
    assert [one for one in found if one[0]] == [
        ("a ", []),
        ("b", ["x"]),
        ("c", ["other", "=1"]),
        ("d", ["other", "other"]),
        (" e", []),
    ]


def test_tags_have_kinds_and_attributes():
    message = parse_message("<A HREF='/x' title=y><br><input><link>z</link></A>")
    assert [(part.kind, part.name) for part in message.parts] == [
        *[("open", "a"), ("alone", "br"), ("variable", "input")],
        *[("open", "link"), ("close", "link"), ("close", "a")],
    ]
    assert message.parts[0].attributes == (("href", "/x"), ("title", "y"))


def test_codes_are_parts_and_cut_the_text():
    codes = Code(1, "alone", 1, "<b>"), Code(5, "alone", 2, "</b>"), Code(5, "alone", 3, "%s")
    message = parse_message("%s %d", codes)
    assert [(message.markup(part), part.kind) for part in message.parts] == [
        *[("<b>", "open"), ("%d", "placeholder"), ("</b>", "close"), ("%s", "alone")]
    ]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("_Open", "_O"),
        ("E&xit", "&x"),
        ("開く(~O)", "~O"),
        ("R&D &amp; %(a_b)s", None),
        ("a_b_c", None),
    ],
)
def test_access_keys(text, key):
    span = parse_message(text).access_key
    assert (span and text[slice(*span)]) == key


def random_texts(pieces, count=3000, longest=9):
    rng = random.Random(1)
    return ("".join(rng.choices(pieces, k=rng.randrange(1, longest))) for _ in range(count))


def test_python_braces_agree_with_python():
    for text in random_texts(["{", "}", "{a}", "{0}", "{{", "}}", " x ", "{b:>3}", "{a!r}"]):
        message = parse_message(text, syntax=["python-brace"])
        try:
            names = [name for _, name, _, _ in string.Formatter().parse(text) if name is not None]
        except ValueError:
            assert message.faults, text
            continue
        if all(re.fullmatch(r"\w+", name) for name in names):
            assert ([one.name for one in message.arguments], message.faults) == (names, ()), text


def test_python_percent_agrees_with_python():
    for text in random_texts(["%", "%%", "s", "d", " ", "y", "%s", "%.2f", "%*d", "5"]):
        message = parse_message(text, syntax=["python"])
        try:
            text % ((1,) * len(message.arguments))
        except (ValueError, TypeError):
            assert message.faults, text
        else:
            assert not message.faults, text


def test_choices_agree_with_icu():
    pieces = ["{n, plural, ", "{g, select, ", "one {", "other {", "other {x}}", "}", "{a}", " "]
    accepted = 0
    for text in random_texts(pieces, 6000, 7):
        message = parse_message(text, syntax=["icu"])
        try:
            MessageFormat(text, "en")
        except (ValueError, RuntimeError):
            assert message.faults, text
        else:  # ICU takes a stray "}" for text
            accepted += bool(message.branches)
            assert all("closes nothing" in fault.cause for fault in message.faults), text
    assert accepted > 30


PIECES = [
    *"%{}<>$&*`[]()|#':\n 1s",
    *("%1", "{a", "<a b=", '"', "**", "](/", ":r:`", "{n, plural,", "other {", "{ $n ->", "\n*[a]"),
    *("{0,choice,", "0#", "</a>", "%(", "<a href='%s'>"),
]


@pytest.mark.parametrize("syntax", [(), ("c",), ("icu",), ("java", "markdown"), ("python-brace",)])
def test_parts_are_in_order_and_apart(syntax):
    for text in random_texts(PIECES, longest=20):
        codes = (Code(len(text) // 2, "alone", 1),) * (len(text) % 2)
        message = parse_message(text, codes, syntax)
        assert all(0 <= start <= end <= len(text) for start, end in message.prose), text
        assert all(branch.start <= branch.end for branch in message.branches), text


def test_time_is_linear_for_any_repeated_piece():
    """A guard against backtracking, and no target: a quadratic pass would take minutes."""
    for piece in [*PIECES, "<a ", "<a '", "[a](", "**a ", "%9", "`a ", "{n, plural, other {"]:
        start = time.process_time()
        parse_message(f"%1 **a** {piece * 30_000}", syntax=["markdown"])
        assert time.process_time() - start < 3, piece


def test_the_short_way_through_plain_conversions_changes_nothing(monkeypatch):
    texts = list(
        random_texts([*"%sdiu. -1a/_Y", "%s", "%d", "%qs", "%q+D", "%Y", "%b", "%qd"], 8000)
    )
    quick = list(map(parse_message, texts))
    monkeypatch.setattr("diglot.text.messages.percent._PLAIN", re.compile("(?!)"))
    assert [
        text for text, message in zip(texts, quick, strict=True) if parse_message(text) != message
    ] == []
