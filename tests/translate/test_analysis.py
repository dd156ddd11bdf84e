import json

import pytest

from diglot import Pair, analyze
from diglot.translate.analysis import Volume, volume_of


def test_each_segment_is_in_one_band(polish):
    sources = {
        "in context": [Pair("Open", "", context="state")],
        "100%": ["Open", "Open"],
        "95-99%": ["Open…", "Click here"],
        "repetitions": ["Open…"],
        "85-94%": ["Open..."],
        "75-84%": ["Save the file again"],
        "50-74%": ["Save the form"],
        "no match": ["Quit"],
        "translated": [("Quit", "Wyjdź")],
    }
    result = analyze([one for own in sources.values() for one in own], polish)
    found = {band: volume.segments for band, volume in result.bands.items() if volume.segments}
    assert found == {band: len(own) for band, own in sources.items()}
    assert result.total == Volume(11, 17, 0)
    assert analyze([("Quit", "Wyjdź")], polish, translated=True).bands["no match"].segments == 1


@pytest.mark.parametrize(
    ("text", "words", "characters"),
    [("A read-only <b>file</b>, %s - 12", 4, 0), ("SQLファイルを保存", 1, 7), ("%(name)s", 0, 0)],
)
def test_words_and_characters(text, words, characters):
    assert volume_of(Pair(text, "")) == Volume(1, words, characters)


def test_repetitions_count_across_files(cli, file, polish_path):
    paths = [file(name, "source\ttarget\nQuit now\t\n") for name in ("a.tsv", "b.tsv")]
    record = json.loads(cli("analyze", *paths, "--model", polish_path, "--json").out)
    assert [own["repetitions"]["words"] for own in record["files"].values()] == [0, 2]
    assert record["total"] == {"segments": 2, "words": 4, "characters": 0}
    assert cli("analyze", *paths, "--model", polish_path).out.split()[-3:] == ["total", "2", "4"]
