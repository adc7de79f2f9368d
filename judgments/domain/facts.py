"""Sentences for a report's methods, on what only the study knows and its trial table does not."""

from collections.abc import Iterator, Sequence

from judgments.domain.sets import MaterialSet
from judgments.models import RoundTrip, Study
from sayso.languages import language_name
from sayso.stats.screening import Rules
from sayso.wording import counted, listed, quoted

_SHOWN: dict[str, str] = {
    Study.Presentation.WHOLE: "Sentences were shown whole",
    Study.Presentation.TIMED: "Sentences were shown word by word, for {} ms each",
    Study.Presentation.SELF_PACED: "Sentences were read word by word, at the reader’s pace",
    Study.Presentation.AUDIO: "Sentences were heard as recordings",
    Study.Presentation.AUDIO_AND_TEXT: "Sentences were heard as recordings, with their text",
}
_RULES = {
    "filler_accuracy": "under {:g}% of fillers right",
    "check_accuracy": "under {:g}% of attention checks right",
    "question_accuracy": "under {:g}% of comprehension questions right",
    "control_accuracy": "accepting under {:g}% of controls",
    "highest_mean": "a mean rating of {:g} or more",
    "shortest_median_ms": "a median response under {:,} ms",
    "longest_median_ms": "a median response over {:,} ms",
    "most_timeouts": "over {:g}% timeouts",
    "same_answer": "one answer on {:g}% of trials or more",
    "repeats": "having taken part before",
}


def study_facts(
    studies: Sequence[Study], materials: MaterialSet, *, simulated: bool
) -> dict[str, list[str]]:
    """Pooled studies asked alike; what else differs is told for each."""

    def told(sentences: list[list[str]]) -> list[str]:
        shared = [text for text in sentences[0] if all(text in own for own in sentences)]
        return shared + [
            f"In {quoted(study)}: {text}"
            for study, own in zip(studies, sentences, strict=True)
            for text in own
            if text not in shared
        ]

    return {
        "materials": [*_round_trips(materials), *told([list(_lists(study)) for study in studies])],
        "procedure": list(_procedure(studies[0])),
        "rules": told([list(_rules(study, simulated)) for study in studies]),
    }


def _round_trips(materials: MaterialSet) -> Iterator[str]:
    trips = RoundTrip.objects.filter(stimulus__item__dataset=materials.dataset)
    if made := sorted(set(trips.values_list("pivot", "engine", "engine_version"))):
        pivots = listed(dict.fromkeys(language_name(row[0]) for row in made), quote=False)
        engines = listed(dict.fromkeys(" ".join(row[1:]).strip() for row in made), quote=False)
        yield f"Versions were made by round-trip translation through {pivots}, with {engines}."


def _lists(study: Study) -> Iterator[str]:
    if study.has_batches:
        yield (
            f"Raters got the least rated sentences in batches of {study.batch_size}, and never two "
            f"versions of one source, aiming at {counted(study.ratings_wanted, 'rating')} each "
            f"(seed {study.seed})."
        )
        return
    count = study.lists.count()
    lists = f"dealt into {count} Latin-square lists" if count > 1 else "put on one list"
    between = f", with {listed(study.between, quote=False)} between participants" * bool(
        study.between
    )
    order = (
        f"a new random order for each participant (seed {study.seed})"
        if study.shuffle
        else "a fixed order"
    )
    blocks = f", in {len(study.blocks)} blocks" * bool(study.blocks)
    yield f"Items were {lists}{between}, and shown in {order}{blocks}."


def _procedure(study: Study) -> Iterator[str]:
    labels = [label for label in study.labels if label]
    if study.task == Study.Task.MAGNITUDE:
        scale = f", against the reference {quoted(study.reference, 300)} ({study.reference_value})"
    elif study.has_confidence:
        scale = f", and confidence had the levels {listed(labels)}"
    elif study.task in (Study.Task.LIKERT, Study.Task.SLIDER):
        ends = f" from {quoted(labels[0])} to {quoted(labels[-1])}" if len(labels) > 1 else ""
        scale = f", with {study.scale_points} points{ends}"
    else:
        scale = ""
    yield f"The question was {quoted(study.question, 300)}{scale}."
    deadline = f", with {study.deadline_ms:,} ms to answer" if study.deadline_ms else ""
    yield f"{_SHOWN[study.presentation].format(study.word_ms)}, in a web browser{deadline}."


def _rules(study: Study, simulated: bool) -> Iterator[str]:
    if simulated:
        return
    rules = Rules(**study.rules)
    values = {name: getattr(rules, name) for name in _RULES}
    if said := [_RULES[n].format(v) for n, v in values.items() if v is not None and v is not False]:
        when = "changed after data had arrived" if study.rules_changed_at else "set beforehand"
        yield f"The grounds for exclusion, {when}, were {listed(said, quote=False)}."
    if study.erased_count:
        yield (
            f"Besides these, the data of {counted(study.erased_count, 'participant')} was "
            "erased on request."
        )
