"""Count who holds a place on each list."""

from dataclasses import dataclass

from django.db.models import Count, Q
from django.utils import timezone

from judgments.models import Participation, Study
from sayso.design.quotas import beyond_quota

STATUSES = ("finished", "active", "dropped", "excluded", "screened_out")


@dataclass(frozen=True, slots=True)
class ListCount:
    """Everyone is counted once: ``finished`` and ``active`` are those who are usable."""

    pk: int
    number: int
    finished: int = 0
    active: int = 0
    dropped: int = 0
    excluded: int = 0
    screened_out: int = 0

    @property
    def taken(self) -> int:
        return self.finished + self.active


def status_filters() -> dict[str, Q]:
    """`Participation.status`, for queries."""
    screened_out = Q(stage=Participation.Stage.SCREENED_OUT)
    usable = Q(is_excluded=False) & ~screened_out
    is_fresh = Q(expires_at__gt=timezone.now())
    return {
        "finished": usable & Q(finished_at__isnull=False),
        "active": usable & Q(finished_at=None) & is_fresh,
        "dropped": usable & Q(finished_at=None) & ~is_fresh,
        "excluded": Q(is_excluded=True) & ~screened_out,
        "screened_out": screened_out,
    }


def count_lists(study: Study, kind: str) -> list[ListCount]:
    counters = {name: Count("pk", filter=status) for name, status in status_filters().items()}
    rows = study.participations.filter(kind=kind).values("stimulus_list").annotate(**counters)
    counts = {row.pop("stimulus_list"): row for row in map(dict, rows)}
    return [
        ListCount(pk, number, **counts.get(pk, {}))
        for pk, number in study.lists.values_list("pk", "number")
    ]


def find_surplus(study: Study, kind: str) -> set[int]:
    """Usable participations that finished after their list was full. Dry runs have no quota."""
    if study.places is None or kind != Participation.Kind.REAL:
        return set()
    usable = study.participations.filter(status_filters()["finished"], kind=kind)
    rows = list(usable.order_by("finished_at", "pk").values_list("pk", "stimulus_list"))
    beyond = beyond_quota([each for _, each in rows], study.lists.count(), study.places)
    return {pk for (pk, _), is_beyond in zip(rows, beyond, strict=True) if is_beyond}
