"""Draw docs/recall.svg from the first table of docs/benchmarks.md.

python benchmarks/chart.py
"""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
SERIES = (("Plain BM25", "#9aa3ad"), ("memlore", "#1f6f6b"))
LEFT, FULL, BAR, GROUP = 16, 480, 16, 66


def main() -> None:
    table = (DOCS / "benchmarks.md").read_text(encoding="utf-8").partition("## Recall")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| ([^|]+) \| (0\.\d+) \| \*\*(0\.\d+)\*\*", table, re.MULTILINE)
    shapes = []
    for number, (name, *scores) in enumerate(rows):
        top = 24 + number * GROUP
        shapes.append(f'<text x="{LEFT}" y="{top}" font-weight="600">{escape(name)}</text>')
        for place, ((label, colour), score) in enumerate(zip(SERIES, scores, strict=True)):
            y, width = top + 6 + place * (BAR + 2), round(float(score) * FULL)
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR}" fill="{colour}"/>')
            shapes.append(f'<text x="{LEFT + width + 6}" y="{y + 13}">{score} {label}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="{12 + len(rows) * GROUP}" font-size="13"'
    lines = [f'{head} font-family="sans-serif">', '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>"]
    (DOCS / "recall.svg").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
