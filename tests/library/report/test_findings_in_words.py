"""Findings that a reader could not follow from a number alone."""

import pytest

import sayso
from sayso.report.sections.by_result import build_sections
from sayso.report.sections.findings import analysis_findings
from tests.library.analyses.test_answers import choice, export


# The t intervals of the first three are 75 ± 6.5, 25 ± 6.5 and 55 ± 49.4.
@pytest.mark.parametrize(
    ("ratings", "verdict"),
    [
        ([70, 75, 75, 80], "leant to “b”, and the interval leaves out the midpoint."),
        ([20, 25, 25, 30], "leant to “a”, and the interval leaves out the midpoint."),
        ([20, 40, 70, 90], "on the side of “b”, but the interval includes the midpoint."),
        ([40, 50, 60], "leant to neither."),
        ([90], "on the side of “b”, but these data give it no interval."),
    ],
)
def test_a_slider_between_two_sentences_says_which_way_the_ratings_lay(ratings, verdict):
    line = {"scale_points": 101, "scale_low": 0, "scale_high": 100}
    rows = [choice("ba" if n % 2 else "ab", r, item=n, **line) for n, r in enumerate(ratings)]

    (finding,) = analysis_findings(sayso.analyze(export("comparison-slider", rows)))

    assert "below 50 favours “a” and above it “b”" in finding
    assert finding.endswith(verdict)


def test_the_means_of_yes_and_no_are_called_shares():
    answers = zip("aabb", ["yes", "no", "yes", "yes"], strict=True)
    analysis = sayso.analyze(
        export("yes_no", [{"condition": c, "response": r} for c, r in answers]), model=None
    )

    assert next(analysis_findings(analysis)).startswith("Shares of yeses ran from 0.50")
    assert "Mean rating" not in str(build_sections(analysis))


def test_a_notice_does_not_name_the_export_s_own_column():
    rows = [choice("ab", place) for place in (1, 1, 1, 2)]

    notices = sayso.analyze(export("forced-choice", rows)).notices

    assert "The first sentence was chosen on 75% of the trials." in notices
