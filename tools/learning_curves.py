"""Fill in book/tables/learning_curves.csv, the experiment of chapter 11.

Usage: make curves

Each row is saved when it is done, and a second run computes only the rows that are missing.
Delete the table to start again.
"""

import csv
from pathlib import Path

from rnorm_edu.learning import Trial, learning_curve

TABLE = Path(__file__).resolve().parents[1] / "book" / "tables" / "learning_curves.csv"
#: Sample sizes are these multiples of d^2.5, a scale that favours neither d² nor d³.
MULTIPLES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9)
PLAN = [(d, round(k * d**2.5), seed) for seed in range(4) for d in range(8, 15) for k in MULTIPLES]


def fill(table: Path, plan: list[tuple[int, int, int]]) -> None:
    """Add to ``table`` each (d, n, seed) of ``plan`` that it lacks."""
    lines = table.read_text().splitlines()[1:] if table.exists() else []
    rows = {tuple(map(int, row[:3])): ",".join(row) for row in csv.reader(lines) if row}
    table.parent.mkdir(parents=True, exist_ok=True)
    for d, n, seed in plan:
        if (d, n, seed) in rows:
            continue
        (trial,) = learning_curve(d, [n], [seed])
        rows[d, n, seed] = f"{d},{n},{seed},{trial.seen},{trial.norm:.3f},{trial.error:.3f}"
        # Renaming is atomic, so an interrupt cannot leave half a row in the table.
        draft = table.with_suffix(".tmp")
        draft.write_text("\n".join([",".join(Trial._fields), *(rows[key] for key in sorted(rows)), ""]))
        draft.replace(table)
        print(f"d = {d}, n = {n}, seed {seed}: error {trial.error:.3f}", flush=True)


if __name__ == "__main__":
    try:
        fill(TABLE, PLAN)
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. The finished rows are saved: run `make curves` to go on.") from None
    print(f"{TABLE.name} is complete.")
