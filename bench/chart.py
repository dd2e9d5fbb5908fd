"""Bar charts, side by side, as one SVG that reads on a light page and on a dark one."""

from typing import NamedTuple

PANEL, LABEL, BAR, ROW, HEAD = 380, 72, 240, 24, 26
OURS, THEIRS, INK = "#1f9d7a", "#9aa5b1", "#7b8794"


class Panel(NamedTuple):
    title: str
    values: dict[str, float]


def svg(panels: list[Panel], columns: int = 2) -> str:
    height = HEAD + ROW * max(len(panel.values) for panel in panels) + 16
    parts = []
    for n, panel in enumerate(panels):
        parts.append(f'<g transform="translate({n % columns * PANEL},{n // columns * height})">')
        parts.append(f'<text y="15" font-weight="600">{panel.title}</text>')
        for row, (name, value) in enumerate(panel.values.items()):
            y, width = HEAD + row * ROW, BAR * value / (max(panel.values.values()) or 1)
            colour = OURS if name == "Keepwell" else THEIRS
            parts += [
                f'<text y="{y + 13}">{name}</text>',
                f'<rect x="{LABEL}" y="{y}" width="{width:.1f}" height="17" fill="{colour}"/>',
                f'<text x="{LABEL + width + 6:.1f}" y="{y + 13}">{value:.3g}</text>',
            ]
        parts.append("</g>")
    size = f'width="{columns * PANEL}" height="{-(-len(panels) // columns) * height}"'
    style = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>\n"]
    )
