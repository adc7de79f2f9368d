"""Generated corpora and simulated ratings, from a toy grammar."""

import numpy as np
import pandas as pd

CLASSES = [
    ["the", "a", "every", "no"],
    ["cat", "dog", "bird", "fish", "horse"],
    ["sees", "likes", "hears", "follows"],
    ["tom", "ann", "bob"],
]


def sentence(rng):
    return [str(rng.choice(words)) for words in CLASSES]


def write_corpus(path, size=400, seed=0):
    rng = np.random.default_rng(seed)
    path.write_text("".join(" ".join(sentence(rng)) + "\n" for _ in range(size)))
    return path


def simulated_ratings(items=40, raters=6, seed=1):
    """Each item whole, and scrambled. Raters like the whole ones better."""
    rng, rows = np.random.default_rng(seed), []
    texts = list(dict.fromkeys(tuple(sentence(rng)) for _ in range(10 * items)))[:items]
    for item, words in enumerate(texts):
        for kind, own, mean in (("good", words, 3.4), ("bad", words[::-1], 1.6)):
            rows += [
                (f"p{n}", item, kind, " ".join(own), np.clip(round(rng.normal(mean, 0.7)), 1, 4))
                for n in range(raters)
            ]
    return pd.DataFrame(rows, columns=["participant", "item", "kind", "sentence", "rating"])
