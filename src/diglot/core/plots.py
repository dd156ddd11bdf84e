"""Plots, through Matplotlib (the `plot` extra), with one look and one way to save them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from diglot.core.errors import check_choice, import_extra
from diglot.core.files import PathLike, format_suffix, open_output

_STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "text.parse_math": False,  # labels can be users' text
    "axes.formatter.use_mathtext": False,
}


def check_plot_target(path: PathLike) -> None:
    """Refuse what `panels` would refuse. Call it before the work that the plot shows."""
    check_choice("plot format", format_suffix(path), (".png", ".svg", ".pdf"))
    import_extra("matplotlib", "plot")


@contextmanager
def panels(path: PathLike, rows: int = 1, columns: int = 1) -> Iterator[list[Any]]:
    """Yield a figure's axes, row by row, and save the figure when the block ends."""
    check_plot_target(path)
    from matplotlib import figure, style

    with style.context(_STYLE):
        page = figure.Figure(figsize=(5 * columns, 3.8 * rows), layout="constrained")
        yield list(page.subplots(rows, columns, squeeze=False).flat)
        with open_output(path) as stream:
            page.savefig(stream, format=format_suffix(path)[1:], dpi=130)


def log_scale(axis: Any) -> None:
    """Make `axes.xaxis` or `axes.yaxis` logarithmic, with ticks as plain numbers."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    class Ticks(LogLocator):
        """A short axis may hold one power of ten, or none."""

        def tick_values(self, low: float, high: float) -> Any:
            if high < 10 * low:
                return MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high).clip(low / 2)  # type: ignore[attr-defined]
            self.set_params(subs=(1, 2, 5) if high < 100 * low else (1,))
            return super().tick_values(low, high)

    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    axis.set_major_locator(Ticks())
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(lambda value, _: "")
