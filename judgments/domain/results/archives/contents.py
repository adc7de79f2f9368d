"""The allow-list: a column reaches an archive only by being named here.

The specification goes in whole, apart from what it declares secret.
"""

from collections.abc import Iterable
from typing import Any

from judgments.domain.materials.contents import ROUND_TRIP

# What happened to this study, and so not to a replication.
HISTORY = (
    *("published_at", "rules_changed_at", "erased_count", "blocks", "version"),
    "planned_analysis",
)
DATASET = ("name", "description", "kind", "factors", "conditions", "columns", "formatting")
STIMULUS = ("condition", "text", "levels", "is_dropped")
LIST = ("number", "group")
PARTICIPATION = (
    *("number", "sitting", "stage", "is_excluded", "is_exempt", "needs_review", "trial_count"),
    *("answer_count", "consented_at", "expires_at", "finished_at", "version"),
)
PROFILE = ("background", "comment", "flags", "filled_hidden_field")
TRIAL = ("position", "role", "block", "details")
JUDGMENT = (
    *("response", "confidence", "rt_ms", "confidence_rt_ms", "question_response", "question_rt_ms"),
    *("reading_ms", "replays", "restarts", "tab_leaves", "is_scripted", "received_at"),
    *("further_answers", "entry"),
)
EXCLUSION = ("rule", "reason", "author", "created_at", "lifted_at", "lifted_by", "lift_reason")

# Each table's columns and description. "sentence" and "other" are ids in the materials, and so is
# each of "rest", on a list and in a trial's details. "entry" is JSON, as an empty one
# is an answer.
TABLES = {
    "study/materials.csv": (
        ("id", "set", "item", "role", "position", *STIMULUS, *ROUND_TRIP),
        "Every sentence, with its levels as JSON, and how a round trip came about.",
    ),
    "study/lists.csv": (
        ("list", "sentence", "other", "role", "condition", "block", "rest", "extra"),
        "The sentences on each list, before shuffling.",
    ),
    "study/sittings.csv": (
        ("participant", "list", *PARTICIPATION, *PROFILE),
        "Each sitting, by its number, with the answers to the questionnaire as JSON.",
    ),
    "study/answers.csv": (
        ("number", "sentence", "other", *TRIAL, *JUDGMENT),
        "Each sitting’s planned trials in their order, answered or not, as they were stored.",
    ),
    "study/exclusions.csv": (("number", *EXCLUSION), "Every exclusion, lifted ones too."),
}


def values_of(row: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
