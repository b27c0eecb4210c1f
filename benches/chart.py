#!/usr/bin/env python3
"""Draws the comparison with Enzyme as an SVG bar chart.

usage: chart.py < MARKDOWN > SVG      The input holds the table that enzyme/compare.py prints.
"""

import sys
from html import escape
from itertools import dropwhile, takewhile

# The legend, the table's column and the colour of each bar in a group.
SERIES = [
    ("autodiff-core", "Derivative, ms", "#0b6bcb"),
    ("Enzyme", "Enzyme, ms", "#d9730d"),
    ("Enzyme with fast-math", "Enzyme with fast-math, ms", "#f0be8c"),
]
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 190, 50, 64, 12, 12


def read_table(markdown):
    """The rows of the first table, by column name."""
    lines = dropwhile(lambda line: not line.startswith("|"), markdown.splitlines())
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in takewhile(lambda line: line[:1] == "|", lines)]
    if not table:
        sys.exit("the input has no table")
    return [dict(zip(table[0], cells)) for cells in table[2:]]


def text(x, y, content, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(content)}</text>'


def bar(x, y, width, colour):
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 1}" fill="{colour}"/>'


def draw(markdown):
    rows = [row for row in read_table(markdown) if row["Size"]]
    ratios = [[float(row[column]) / float(row["Value, ms"]) for _, column, _ in SERIES] for row in rows]
    scale, pitch = (WIDTH - LEFT - RIGHT) / max(map(max, ratios)), len(SERIES) * BAR + GAP
    height = TOP + pitch * len(rows)
    shapes = [f'<rect width="{WIDTH}" height="{height}" fill="white"/>']
    shapes += [text(12, 22, "Time of the derivative, in multiples of the plain Rust function's", 'font-size="15"')]
    for index, (name, _, colour) in enumerate(SERIES):
        shapes += [bar(LEFT + 130 * index, 38, BAR, colour), text(LEFT + 130 * index + BAR + 5, 48, name)]
    for group, (row, lengths) in enumerate(zip(rows, ratios)):
        top = TOP + pitch * group
        shapes += [text(LEFT - 8, top + 15, row["Problem"], 'text-anchor="end" font-size="13" font-weight="bold"')]
        shapes += [text(LEFT - 8, top + 30, row["Size"], 'text-anchor="end" fill="#555"')]
        for index, ((_, _, colour), length) in enumerate(zip(SERIES, lengths)):
            y = top + BAR * index
            shapes += [bar(LEFT, y, length * scale, colour), text(LEFT + length * scale + 4, y + 10, f"{length:.1f}")]
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11">'
    return "\n".join([root, *shapes, "</svg>\n"])


if __name__ == "__main__":
    sys.stdout.write(draw(sys.stdin.read()))
