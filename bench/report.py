"""The layout of the tables of results."""

from typing import Sequence


def print_row(label: str, cells: Sequence[str], note: str = "") -> None:
    print(f"{label:<30}" + "".join(f"{cell:>14}" for cell in cells) + note, flush=True)


def format_ratio(ratio: float) -> str:
    return f"{ratio:.3g}x" if ratio < 100 else f"{ratio:.0f}x"
