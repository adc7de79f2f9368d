"""Lau, Clark and Lappin's three scales, each with their batches and their rater filter."""

from dataclasses import asdict
from typing import Any

from judgments.domain.wording import catalogue
from judgments.models import Dataset, Study
from sayso.stats.screening import published_filter

PRESETS = {"two": "Two points", "four": "Four points", "hundred": "A slider from 1 to 100"}
_USUAL_BATCH = 5


def preset_settings(preset: str, dataset: Dataset, language: str) -> dict[str, Any]:
    texts = catalogue(language)
    four = texts.four_points
    task = Study.Task.SLIDER if preset == "hundred" else Study.Task.LIKERT
    labels = {"two": texts.two_points, "four": four, "hundred": [four[0], four[-1]]}[preset]
    settings = {"task": task, "labels": list(labels), "question": texts.questions[task]}
    rules = filter_for(Study(**settings))
    return settings | {"rules": rules, "batch_size": usual_batch_size(dataset)}


def usual_batch_size(dataset: Dataset) -> int:
    """An original and a translation for each pivot."""
    return len(dataset.conditions) if len(dataset.conditions) > 1 else _USUAL_BATCH


def filter_for(study: Study) -> dict[str, float]:
    """Empty for a task without a scale."""
    if study.scale_points is None:
        return {}
    rules = published_filter(*((0, 1) if study.is_yes_no else (1, study.scale_points)))
    return {name: value for name, value in asdict(rules).items() if value}
