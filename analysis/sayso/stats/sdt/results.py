"""What signal detection reports."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from sayso.result import Result, statistics_frame
from sayso.stats.statistic import Effect, Statistic

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class ChiSquare:
    """A test that takes trials as independent. Without degrees of freedom it has no p."""

    statistic: float
    df: int
    p: float | None


@dataclass(frozen=True, slots=True)
class Line:
    """A straight zROC. The slope is the noise's standard deviation over the signal's."""

    intercept: Statistic
    slope: Statistic
    d_a: Statistic
    a_z: Statistic


@dataclass(frozen=True, slots=True)
class FittedLine(Line):
    """A line fitted by maximum likelihood, with its G²."""

    log_likelihood: float | None
    g2: ChiSquare | None


@dataclass(frozen=True, slots=True)
class Mixture:
    """A ``share`` of one ``side``'s trials stand ``distance`` apart; the rest are like the other.

    ``aic_gain`` is positive where this fits better than unequal variance. Its test is Vuong's
    (1989), with a resampled error.
    """

    side: str
    share: Statistic
    distance: Statistic
    log_likelihood: float
    g2: ChiSquare | None
    aic_gain: Effect


@dataclass(frozen=True, slots=True)
class Person:
    """Their criteria lie ``shift`` higher and ``stretch`` times as far apart as the usual ones."""

    participant: str
    shift: float
    stretch: float
    distance: float


@dataclass(frozen=True, slots=True)
class HierarchicalMixture:
    """A ``share`` of one ``side``'s trials, or ``of`` its sentences, stand ``distance`` apart from
    the rest, towards the other side.

    ``aic_gain`` is positive where this fits better than unequal variance, and ``p`` tests that. It
    allows for having tried both sides, and both trials and sentences.
    """

    side: str
    of: str
    share: Statistic
    distance: Statistic
    aic_gain: float
    p: float


@dataclass(frozen=True, slots=True)
class Hierarchical:
    """Unequal variance within people, who each have a shift, a stretch and a sensitivity.

    All is in SDs of one person's noise. ``slope`` is that SD over the signal's, and its p tests 1.
    ``stretch_sd`` is of the log. ``sentence_sds`` are the parts of the noise's and the signal's SD
    that lie between sentences, and ``predicted`` has the shares of their answers.
    """

    d_a: Statistic
    slope: Effect
    shift_sd: Statistic
    stretch_sd: Statistic
    sensitivity_sd: Statistic
    sentence_sds: tuple[float | None, float | None]
    criteria: tuple[float, ...]
    log_likelihood: float
    mixture: HierarchicalMixture | None
    predicted: tuple[tuple[float, ...], tuple[float, ...]]
    people: tuple[Person, ...]

    @property
    def shape(self) -> str | None:
        if self.mixture is None:
            return None
        return "mixture" if self.mixture.p < 0.05 else "straight"


@dataclass(frozen=True, repr=False)
class Detection(Result):
    """One signal against its noise.

    ``uvsdt`` (the headline) and ``evsdt`` are fitted by maximum likelihood with unequal and equal
    variance, and ``zroc`` and ``zroc_equal`` by least squares. ``criteria`` are the thresholds of
    ``uvsdt``, in noise SDs from the noise's mean. A positive ``criterion`` leans towards "no".
    ``roc`` has the false-alarm and hit rates from the top of the scale, and ``band`` the fitted
    curve's false-alarm rate with the low and high hit rate. ``notes`` gives each correction
    made, and the reason for each measure that is missing.

    All those pool the trials of the ``participants``. ``hierarchical`` lets them differ.
    """

    group: dict[str, str]
    signal_counts: tuple[int, ...]
    noise_counts: tuple[int, ...]
    hit_rate: Statistic
    false_alarm_rate: Statistic
    d_prime: Statistic
    criterion: Statistic
    auc: Statistic
    partial_auc: Statistic
    partial_auc_mcclish: Statistic
    partial_auc_limit: float
    zroc: Line
    zroc_equal: Line
    uvsdt: FittedLine
    evsdt: FittedLine
    variance_test: ChiSquare | None
    criteria: tuple[Statistic, ...]
    curvature: Effect
    mixture: Mixture | None
    roc: tuple[tuple[float, float], ...]
    band: tuple[tuple[float, float, float], ...]
    method: str
    notes: tuple[str, ...]
    hierarchical: Hierarchical | None = None
    participants: int | None = None

    @property
    def n_signal(self) -> int:
        return sum(self.signal_counts)

    @property
    def n_noise(self) -> int:
        return sum(self.noise_counts)

    @property
    def shape(self) -> str | None:
        """``mixture`` or ``straight`` within people; None where it cannot be tested.

        Pooling people bends a zROC by itself, so the pooled shape counts only for one observer, or
        where nothing tells people apart.
        """
        if (self.participants or 1) == 1:
            return self.pooled_shape
        return self.hierarchical.shape if self.hierarchical else None

    @property
    def pooled_shape(self) -> str | None:
        """``straight``, ``bent`` or ``mixture``; None where it cannot be tested.

        A mixture's zROC is an S over a wide range, which a test of curvature alone can miss.
        """
        if self.curvature.p is None:
            return None
        gain = self.mixture.aic_gain if self.mixture else Effect(0)
        is_bent = self.curvature.is_significant
        if (gain.estimate or 0) > 2 and (is_bent or gain.is_significant):
            return "mixture"
        return "bent" if is_bent else "straight"

    def to_dict(self) -> dict[str, Any]:
        counts = {"group": self.group, "n_signal": self.n_signal, "n_noise": self.n_noise}
        return counts | asdict(self) | {"shape": self.shape, "pooled_shape": self.pooled_shape}

    def to_frame(self) -> "pd.DataFrame":
        return statistics_frame([self.to_dict()])


@dataclass(frozen=True, slots=True)
class Comparison:
    """``difference`` is a − b. For the measure ``roc`` it is Venkatraman's E."""

    a: dict[str, str]
    b: dict[str, str]
    measure: str
    difference: Effect
    method: str
    p_holm: float | None = None

    def to_dict(self) -> dict[str, Any]:
        pair = {"a": self.a, "b": self.b, "measure": self.measure}
        return pair | self.difference.to_dict() | {"p_holm": self.p_holm, "method": self.method}


@dataclass(frozen=True, repr=False)
class Comparisons(Result):
    """Tests between groups; iterate over it for each `Comparison`."""

    tests: tuple[Comparison, ...] = ()
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Comparison]:
        return iter(self.tests)

    def __len__(self) -> int:
        return len(self.tests)

    def __getitem__(self, index: int) -> Comparison:
        return self.tests[index]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(
            test.to_dict() | {"a": ", ".join(test.a.values()), "b": ", ".join(test.b.values())}
            for test in self.tests
        )


@dataclass(frozen=True, slots=True)
class Individual:
    """One participant's own measures in one group. Its intervals take trials as independent."""

    group: dict[str, str]
    participant: str
    n_signal: int
    n_noise: int
    d_prime: Statistic
    criterion: Statistic
    auc: Statistic
    slope: Statistic
    d_a: Statistic
    g2: ChiSquare | None
    padded: bool
