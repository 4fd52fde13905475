"""A chart as a file."""

import io
import threading
import warnings

from django.template.loader import render_to_string

from annotator.findings.output.chart import COLOURS, Chart

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
DOTS_AN_INCH = 600

_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}
_painting = threading.Lock()  # matplotlib's settings and fonts are shared by all threads


def painted(chart: Chart, suffix: str) -> bytes:
    if suffix == "svg":
        return render_to_string("findings/chart.svg", {"chart": chart, "as_file": True}).encode()
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.patches import Polygon

    file = io.BytesIO()
    # Journals refuse the Type 3 fonts that are the default.
    with _painting, matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(chart.size.width / 72, chart.height / 72))
        paper = figure.add_axes((0, 0, 1, 1), xlim=(0, chart.size.width), ylim=(chart.height, 0))
        paper.set_axis_off()
        for shape in chart.shapes:
            paper.add_patch(
                Polygon(
                    shape.points,
                    closed=shape.closed,
                    fill=shape.filled,
                    color=shape.paint,
                    linewidth=shape.width,
                )
            )
        for one in chart.texts:
            paper.text(
                one.x,
                one.y,
                one.text,
                color=COLOURS["ink"],
                fontsize=chart.size.font,
                horizontalalignment=_ALIGNMENT[one.anchor],
                rotation=one.slant,
                rotation_mode="anchor",
                parse_math=False,
            )
        figure.savefig(file, format=suffix, dpi=DOTS_AN_INCH)
    return file.getvalue()
