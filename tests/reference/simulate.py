"""Write simulated.csv: the simulated designs that reference.R fits. It uses no Sayso code."""

from pathlib import Path

import numpy as np
import pandas as pd

# participants, items, points, share missing, SD of slopes, noise
DESIGNS = [
    (24, 16, 6, 0.0, 0.0, "normal"),
    (30, 12, 7, 0.3, 0.0, "logistic"),
    (28, 16, 4, 0.1, 0.6, "normal"),
    (32, 16, 5, 0.2, 0.9, "logistic"),
    (40, 12, 2, 0.1, 0.0, "logistic"),
    (12, 40, 5, 0.25, 0.6, "normal"),
    (26, 16, 6, 0.15, 0.6, "normal"),
    (20, 24, 3, 0.3, 0.0, "logistic"),
    (30, 12, 6, 0.1, 0.0, "normal"),
    (24, 16, 7, 0.2, 0.0, "logistic"),
    (25, 16, 5, 0.1, 0.0, "logistic"),
    (36, 12, 5, 0.1, 0.0, "normal"),
]


def simulate(number, people, items, points, missing, slopes, noise):
    rng = np.random.default_rng(number)
    who, what = np.divmod(np.arange(people * items), items)
    a, b = np.divmod((who + what) % 4, 2)
    c, x = rng.choice(3, len(who), p=[0.5, 0.3, 0.2]), rng.integers(5, 20, len(who))
    latent = 0.9 * a + 0.4 * b - 0.5 * a * b + 0.3 * (c == 1) - 0.04 * (x - 12)
    for codes, sd in ((who, 0.6), (what, 0.45)):
        latent += rng.normal(0, sd, codes.max() + 1)[codes]
        latent += rng.normal(0, slopes, codes.max() + 1)[codes] * (a - 0.3)
    latent += getattr(rng, noise)(size=len(who)) * (1 + 0.3 * a)
    cuts = np.quantile(latent, np.cumsum(rng.dirichlet([6] * points))[:-1])
    frame = pd.DataFrame(
        {
            "design": number,
            "participant": who + 1,
            "item": what + 1,
            "a": np.array(["bad", "good"])[a],
            "b": np.array(["long", "short"])[b],
            "c": np.array(["x", "y", "z"])[c],
            "x": x,
            "rating": np.searchsorted(cuts, latent) + 1,
        }
    )
    # Some participants and one condition lose more than others, so the design is unbalanced.
    lost = missing * rng.uniform(0, 1.6, people)[who] * (1 + 0.8 * a * b)
    return frame[rng.random(len(frame)) >= lost]


if __name__ == "__main__":
    frames = [simulate(number, *design) for number, design in enumerate(DESIGNS, start=1)]
    pd.concat(frames).to_csv(Path(__file__).with_name("simulated.csv"), index=False)
