"""Write linear.csv: twenty simulated, unbalanced designs for linear.R to fit."""

from pathlib import Path

import numpy as np
import pandas as pd


def design(number):
    rng = np.random.default_rng(number)
    people, items = int(rng.integers(14, 26)), 6 * int(rng.integers(2, 5))
    who, what = np.divmod(np.arange(people * items), items)
    a, c = np.divmod((who + what) % 6, 3)
    b = (who // 2 + what // 6) % 2
    x = rng.normal(5, 2, len(who)).round(2)
    y = 0.5 * a + 0.3 * c - 0.4 * a * b + 0.1 * x * c + rng.normal(size=len(who))
    for group in (who, what):
        # Every fourth design has no slopes, so that some fits are singular.
        effects = rng.normal(0, 0.5, (group.max() + 1, 5))[group] * [1, *[number % 4 > 0] * 4]
        y += (effects * np.column_stack([a * 0 + 1, a, b, c == 2, (x - 5) / 4])).sum(axis=1)
    table = pd.DataFrame({"design": number, "participant": who, "item": what, "x": x})
    table = table.assign(a=np.array(["bad", "good"])[a], b=np.array(["long", "short"])[b])
    table = table.assign(c=np.array(["high", "low", "mid"])[c], g=np.array(["l1", "l2"])[who % 2])
    return table.assign(rating=y.round(3))[rng.random(len(y)) > 0.12]


if __name__ == "__main__":
    designs = pd.concat(map(design, range(1, 21)))
    designs.to_csv(Path(__file__).with_name("linear.csv"), index=False)
