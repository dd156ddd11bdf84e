"""Drawing the curves of `vocabulary_stats`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.plots import log_scale, panels


class _Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    logarithmic: str = ""  # which axes
    shares: str = ""


_PANELS = {
    "growth": _Panel("Vocabulary against corpus size", "original tokens", "vocabulary", "xy"),
    "coverage": _Panel(
        "Coverage by the most frequent words", "N most frequent", "share of the corpus", "x", "y"
    ),
    "min_freq_vocabulary": _Panel("Vocabulary against min-freq", "min-freq", "vocabulary", "x"),
    "min_freq_unknown": _Panel(
        "Unknown tokens against min-freq", "min-freq", "unknown, of tokens but markers", "x", "y"
    ),
    "filter": _Panel(
        "Dropping non-English files, by limit", "tokens lost", "vocabulary saved", shares="xy"
    ),
    "foreign": _Panel(
        "Share of non-English words in a file", "share of words", "files above it", "x", "xy"
    ),
    "foreign_words": _Panel(
        "Non-English words by frequency", "N most frequent words", "non-English", "x", "y"
    ),
    "styles": _Panel("Corpus length of the two styles", "vocabulary, with BPE", "tokens", "x"),
}


def draw_curves(curves: Mapping[str, Mapping[str, Mapping[str, Any]]], path: PathLike) -> None:
    shown = [name for name in _PANELS if name in curves]
    if not shown:
        raise InputError("there is nothing to plot: these figures were made without curves")
    with panels(path, rows=-(-len(shown) // 2), columns=2) as all_axes:
        for axes, name in zip(all_axes, shown, strict=False):
            _draw_panel(axes, _PANELS[name], curves[name])
        for axes in all_axes[len(shown) :]:
            axes.remove()


def _draw_panel(axes: Any, panel: _Panel, lines: Mapping[str, Mapping[str, Any]]) -> None:
    for label, line in lines.items():
        axes.plot(line["x"], line["y"], marker=".", markersize=3, label=label)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        values = [value for line in lines.values() for value in line[name]]
        if name in panel.logarithmic and max(values, default=0) > 0:
            log_scale(axis)
        else:
            axes.set(**{f"{name}lim": (0, 1.05 * max(values, default=0) or 1)})
        axis.set_major_formatter(_percent if name in panel.shares else _short)
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    axes.legend()


def _percent(value: float, _position: int) -> str:
    return f"{100 * value:.4g}%"


def _short(value: float, _position: int) -> str:
    unit, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / unit:.4g}{suffix}"
