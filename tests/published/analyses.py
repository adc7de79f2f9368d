"""The main analyses of five published studies, as analysis plans for their public data."""

from typing import NamedTuple


class Paper(NamedTuple):
    file: str
    reading: dict
    plan: dict


def _linear(formula, **options):
    return {"formula": formula, "family": "linear"} | options


_BY_ITEM = "(1 | item)"
_CONTEXTS = ["Without-Context Ratings", "With-Context Ratings"]
PAPERS = {
    "degen": Paper(
        "trials/degen2021_projection.csv",
        {"response": "projective"},
        {
            "models": [
                _linear(f"response ~ {x} + {_BY_ITEM} + (1 + {x} | participant)", ml=True)
                for x in ("prior_type", "prior")
            ]
        },
    ),
    "lu": Paper(
        "trials/lu_satiation.csv",
        {},
        {
            "models": [
                _linear(
                    "response ~ position * condition + (1 + position * condition | participant)"
                    " + (1 + position * condition | item)",
                    baseline={"condition": "FILL"},
                    compare="position | condition",
                )
            ]
        },
    ),
    "sprouse": Paper(
        "trials/sprouse2012_islands.csv",
        {},
        {
            "models": [
                _linear(
                    "zscores ~ structure * distance + (1 + structure + distance | participant)"
                    f" + {_BY_ITEM}",
                    where={"subdesign": "wh"},
                    compare="structure | distance",
                )
            ]
        },
    ),
    "bernardy": Paper(
        "trials/bernardy2018_context.csv",
        {"columns": _CONTEXTS},
        {
            "steps": [
                {"do": "derive", "name": "alone", "how": "mean", "by": "item"}
                | {"where": {"condition": _CONTEXTS[0]}}
            ],
            "models": [
                _linear("response ~ alone", where={"condition": _CONTEXTS[1]}, average="item")
            ],
        },
    ),
    "turkish": Paper(
        "results/ibex_turkish_yesno.txt",
        {},
        {
            "steps": [
                {
                    "do": "factors",
                    "names": ["verb", "attractor"],
                    "levels": {
                        "condition_a": ["ungrammatical", "plural"],
                        "condition_b": ["grammatical", "plural"],
                        "condition_c": ["ungrammatical", "singular"],
                        "condition_d": ["grammatical", "singular"],
                    },
                },
                {
                    "do": "exclude",
                    "good": "filler_g",
                    "bad": "filler_ung",
                    "filler_difference": 0.25,
                },
                {"do": "trim", "lowest": 200, "highest": 4999},
            ],
            "models": [
                {
                    "formula": f"response ~ verb*attractor + (1 + verb | participant) + {_BY_ITEM}",
                    "compare": "attractor | verb",
                }
            ],
        },
    ),
}
