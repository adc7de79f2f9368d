"""The analysis plan of a study or of imported results, and what of a study's was planned."""

from collections.abc import Iterator, Mapping
from typing import Any

from judgments.domain.studies.changing import update_study
from judgments.models import ImportedResults, Participation, Study
from sayso.spec.analysis_plan import AnalysisPlan
from sayso.spec.checking import checked
from sayso.spec.models import ModelPlan
from sayso.wording import counted, listed, quoted

Owner = Study | ImportedResults


def plan_of(owner: Owner) -> AnalysisPlan:
    if isinstance(owner, Study):
        return owner.spec.analysis
    return AnalysisPlan.from_stored(owner.plan)


def store_plan(owner: Owner, data: Mapping[str, Any]) -> None:
    plan = checked(AnalysisPlan, data)
    if isinstance(owner, Study):
        update_study(owner, {("analysis",): plan.dump()})
    else:
        ImportedResults.objects.filter(pk=owner.pk).update(plan=plan.stored())


def levels_of(results: ImportedResults) -> dict[str, list[str]]:
    """The columns by which a report can contrast, group and choose."""
    return dict(results.levels) | plan_of(results).factors()


def has_participants(study: Study) -> bool:
    return study.participations.filter(kind=Participation.Kind.REAL).exists()


def planned_for(study: Study) -> AnalysisPlan:
    """The plan as it was when the first participant arrived, or as it is until then."""
    if study.planned_analysis:
        return AnalysisPlan.from_stored(study.planned_analysis)
    return study.spec.analysis


def marked_plan(study: Study) -> AnalysisPlan:
    """Sayso knows which of a study's models were planned, whatever they say of themselves."""
    now, planned = study.spec.analysis, planned_for(study)
    unchanged = [_essence(model) for model in planned.models] if now.steps == planned.steps else []
    models = [m.model_copy(update={"planned": _essence(m) in unchanged}) for m in now.models]
    return now.model_copy(update={"models": models})


def _essence(model: ModelPlan) -> dict[str, Any]:
    return model.model_dump(exclude={"title", "planned"})


def planning_facts(study: Study, *, has_other_options: bool) -> Iterator[str]:
    now, planned = study.spec.analysis, planned_for(study)
    if now.is_empty and planned.is_empty and not has_other_options:
        return
    parts = ["the usual tests of the design"]
    parts += [counted(len(planned.steps), "preparing step")] if planned.steps else []
    parts += [counted(len(planned.models), "model")] if planned.models else []
    yield f"When the first participant arrived, the plan had {listed(parts, quote=False)}."
    yield from (f"Added later: {s.in_words()}" for s in now.steps if s not in planned.steps)
    yield from (
        f"Planned, but not done: {s.as_planned()}" for s in planned.steps if s not in now.steps
    )
    if now.steps != planned.steps:
        yield "As the steps are not those that were planned, no result here is exactly as planned."
    then, kept = (list(map(_essence, plan.models)) for plan in (planned, now))
    for model in planned.models:
        if _essence(model) not in kept:
            yield f"Planned, but since changed or taken out: {quoted(model.formula, 400)}."
    for model in now.models:
        if _essence(model) not in then:
            yield f"Added or changed later: {quoted(model.formula, 400)}."
    if has_other_options:
        yield "This report’s contrast, subset or methods were chosen after the data had arrived."
    elif now.steps == planned.steps and then == kept:
        yield "The plan has not been changed since."
