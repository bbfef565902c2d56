"""Draws the server's figures with Matplotlib."""

from __future__ import annotations

import math
import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from understudy.v1 import views

_COLUMNS = 3
_NEAR = 0.25  # A limit is shown if it lies within this share of the data's range.
_STYLES: dict[str, dict[str, Any]] = {"solid": {}, "faint": {"alpha": 0.3}, "dashed": {"linestyle": "--"}}


def draw(figure: views.Figure) -> Figure:
    columns = max(1, min(_COLUMNS, len(figure.panels)))
    rows = max(1, math.ceil(len(figure.panels) / columns))
    page = plt.figure(figsize=(1 + 3.8 * columns, 0.8 + 2.8 * rows), layout="constrained")
    page.suptitle(textwrap.fill(_plain(figure.caption), 50 * columns), fontsize="medium")
    for index, panel in enumerate(figure.panels):
        _draw_panel(page.add_subplot(rows, columns, index + 1), panel)
    return page


def _plain(text: str) -> str:
    """Matplotlib would read a name with dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _draw_panel(axes: Axes, panel: views.Figure_Panel) -> None:
    axes.set_title(_plain(panel.title))
    axes.set(xscale="log" if panel.x.logarithmic else "linear", yscale="log" if panel.y.logarithmic else "linear")
    bars = [series for series in panel.series if series.mark == "bars"]
    outliers = [series for series in panel.series if series.outlier]
    legend: dict[str, Any] = {}
    for series in panel.series:
        if not series.outlier:
            legend.setdefault(series.label, _draw_series(axes, series, bars))
    if legend:  # Neither outliers nor distant limits may stretch the axes.
        low, high = axes.get_ylim()
        reach = _NEAR * (high - low)
        axes.update_datalim([(0, y) for y in panel.limits if low - reach <= y <= high + reach], updatex=False)
        axes.autoscale_view()
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for series in outliers:
        legend.setdefault(series.label, _draw_series(axes, series, bars))
    for limit in panel.limits:
        axes.axhline(limit, color="0.4", linestyle=":", linewidth=1)
    _label(axes.xaxis, panel.x)
    _label(axes.yaxis, panel.y)
    legend.pop("", None)
    if legend:
        axes.legend(legend.values(), map(_plain, legend), fontsize="small")


def _draw_series(axes: Axes, series: views.Figure_Series, bars: list[views.Figure_Series]) -> Any:
    style = {"color": f"C{series.colour % 10}", **_STYLES[series.style]}
    x, y = series.x, series.y
    if series.mark == "band":
        return axes.fill_between(x, series.low, series.high, color=style["color"], alpha=0.2, linewidth=0)
    if series.mark in ("line", "steps"):
        return axes.plot(x, y, drawstyle="steps-post" if series.mark == "steps" else "default", **style)[0]
    drawn: Any
    if series.mark == "bars":
        width = 0.8 / len(bars)
        x = x + width * (bars.index(series) - (len(bars) - 1) / 2)
        drawn = axes.bar(x, np.where(np.isfinite(y), y, np.nan), width, **style)
    else:
        drawn = axes.scatter(x, y, s=16, **style)
    if series.low.size:
        axes.vlines(x, series.low, series.high, color="0.2", linewidth=1)
    return drawn


def _label(axis: Axis, described: views.Figure_Axis) -> None:
    axis.set_label_text(_plain(f"{described.label} ({described.unit})" if described.unit else described.label))
    if described.categories:
        names = [_plain(name).replace(" ", "\n") for name in described.categories]
        axis.set_ticks(range(len(names)), names, fontsize="small")
    elif described.whole and not described.logarithmic:
        axis.set_major_locator(MaxNLocator(integer=True))
