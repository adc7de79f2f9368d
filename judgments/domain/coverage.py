"""How far a study in batches has come, what is left to pay, and what the rater filter costs."""

from collections import Counter
from dataclasses import dataclass, replace
from math import ceil

from django.db.models import Count, QuerySet

from judgments.domain.batches import rated_sentences
from judgments.domain.exclusions import answers_by_rater
from judgments.domain.places import status_filters
from judgments.models import Item, Participation, Study, Trial
from sayso.design.batches import longest_sitting
from sayso.stats.screening import Rules, broken_rules, measure_conduct

_ENOUGH_TO_TELL = 20
_ASSUMED_LOSS = 0.2
_SHARES_TRIED = (50, 60, 70, 80, 90)


@dataclass(frozen=True, slots=True)
class PathCoverage:
    name: str
    sentences: int
    complete: int
    usable: int
    under_way: int
    missing: int
    surplus: int


@dataclass(frozen=True, slots=True)
class Outlook:
    """``loss`` is the share of paid sittings that are excluded; measured once there are enough."""

    sittings: int
    minutes_each: float
    hours: float
    cost: float
    loss: float
    is_loss_measured: bool


@dataclass(frozen=True, slots=True)
class CoverageView:
    """``spread`` counts the sentences that have 0, 1, ... usable ratings, up to the target."""

    paths: list[PathCoverage]
    total: PathCoverage
    spread: list[int]

    @property
    def rows(self) -> list[PathCoverage]:
        return [*self.paths, self.total]


@dataclass(frozen=True, slots=True)
class RuleCost:
    name: str
    raters: int
    ratings: int
    short_sentences: int


def _ratings_of(sittings: QuerySet[Participation]) -> Counter[int]:
    trials = Trial.objects.filter(participation__in=sittings, role=Item.Role.TARGET)
    return Counter(dict(trials.values_list("stimulus").annotate(Count("pk"))))


def view_coverage(study: Study, kind: str) -> CoverageView:
    """From the trials themselves, and not from the counts by which batches are handed out."""
    sittings, statuses, wanted = (
        study.participations.filter(kind=kind),
        status_filters(),
        study.ratings_wanted,
    )
    usable, active = (
        _ratings_of(sittings.filter(statuses[name])) for name in ("finished", "active")
    )
    sentences = list(rated_sentences(study).values_list("pk", "condition"))

    def summary(name: str, keys: list[int]) -> PathCoverage:
        counts = [usable[pk] for pk in keys]
        return PathCoverage(
            name,
            sentences=len(keys),
            complete=sum(count >= wanted for count in counts),
            usable=sum(counts),
            under_way=sum(active[pk] for pk in keys),
            missing=sum(max(wanted - count, 0) for count in counts),
            surplus=sum(max(count - wanted, 0) for count in counts),
        )

    paths = [
        summary(name, [pk for pk, own in sentences if own == name])
        for name in study.dataset.conditions
    ]
    spread = Counter(min(usable[pk], wanted) for pk, _ in sentences)
    return CoverageView(
        paths,
        summary("In all", [pk for pk, _ in sentences]),
        [spread[n] for n in range(wanted + 1)],
    )


def sitting_length(study: Study) -> int:
    size, paths = study.batch_size or 1, rated_sentences(study).values_list("condition")
    sizes = [count for _, count in paths.annotate(Count("pk"))]
    batches = min(study.batches_per_sitting, (study.rater_cap or 10**9) // size)
    return max(1, min(size * batches, longest_sitting(sizes)))


def outlook_for(study: Study, view: CoverageView, minutes_each: float) -> Outlook:
    """Every finished sitting is paid, excluded or not."""
    paid = study.participations.filter(kind=Participation.Kind.REAL).exclude(finished_at=None)
    finished, loss = paid.count(), _ASSUMED_LOSS if study.rules else 0.0
    if is_measured := finished >= _ENOUGH_TO_TELL:
        loss = min(paid.filter(is_excluded=True).count() / finished, 0.9)
    sittings = ceil(view.total.missing / sitting_length(study) / (1 - loss))
    hours = sittings * minutes_each / 60
    cost = hours * study.hourly_cents / 100 * (1 + study.fee_percent / 100)
    return Outlook(sittings, minutes_each, hours, cost, loss, is_measured)


def rule_costs(study: Study, kind: str, rules: Rules) -> tuple[int, list[RuleCost]]:
    """The number of raters who finished, and what these rules and their neighbours would take."""
    finished = study.participations.filter(kind=kind).exclude(finished_at=None)
    answers = answers_by_rater(study, finished)
    conduct = {rater: measure_conduct(own, rules.control_from) for rater, own in answers.items()}
    trials = Trial.objects.filter(participation__in=finished, role=Item.Role.TARGET)
    rows = list(trials.values_list("participation__participant", "stimulus")) if conduct else []
    sentences = (
        list(rated_sentences(study).values_list("pk", flat=True)) if study.has_batches else []
    )

    def cost(name: str, tried: Rules) -> RuleCost:
        dropped = {rater for rater, found in conduct.items() if broken_rules(tried, found)}
        kept = Counter(stimulus for rater, stimulus in rows if rater not in dropped)
        short = sum(kept[pk] < study.ratings_wanted for pk in sentences)
        return RuleCost(name, len(dropped), len(rows) - kept.total(), short)

    costs = [cost("No rule", Rules()), cost("These rules", rules)]
    if rules.control_accuracy is not None:
        costs += [
            cost(f"With {share}% of controls right", replace(rules, control_accuracy=share))
            for share in _SHARES_TRIED
            if share != rules.control_accuracy
        ]
    if rules.highest_mean is not None:
        costs.append(cost("Without the limit on the mean", replace(rules, highest_mean=None)))
    return len(conduct), costs
