"""Make a study be what its file says: all of it, or else nothing."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from judgments.domain.lists.sets import datasets_of, sets_from, studies_using
from judgments.domain.materials.datasets import delete_dataset
from judgments.domain.storage.locks import project_turn
from judgments.domain.storage.staging import staging
from judgments.domain.studies.amendments.amending import amend_study, checked_reason
from judgments.domain.studies.amendments.checking import Changes, check_corrections
from judgments.domain.studies.amendments.wording_rules import wording_keys
from judgments.domain.studies.changing import change_study, require_fit, store_design
from judgments.domain.studies.files.corrections import compare_sets
from judgments.domain.studies.files.folder import StudyFolder
from judgments.domain.studies.files.sets import match_sets
from judgments.domain.studies.lifecycle import publish_study, require_publishable
from judgments.domain.studies.link_names import is_free
from judgments.domain.studies.materials_fit import suggested_by, unknown_names
from judgments.domain.studies.wording import shipped_words, with_blanks_filled
from judgments.models import Amendment, Dataset, Project, Study
from judgments.models.studies import spec_text
from sayso import InputError
from sayso.io.files.opening import Upload
from sayso.spec.analysis_plan import MAX_BYTES as MAX_TABLE_BYTES
from sayso.spec.checking import SpecError, revised
from sayso.spec.presentation import Presentation
from sayso.spec.settings import Fault, Key, key_name, value_at
from sayso.spec.study import StudySpec
from sayso.spec.study_file import StudyFile
from sayso.wording import listed, quoted

_REFUSED = "The study file needs correcting; nothing was changed."
_FIXED = (
    "The study is published, so its design is fixed, and nothing was changed. Put these back, or "
    "give the file another name to make a new study."
)
_NEEDS_REASON = (
    "The study is published, and nothing was changed. These can be corrected by an amendment, "
    "which keeps its link and lists. To make one, apply the file again and give a reason."
)


class ReasonNeededError(InputError):
    """The file could amend the study."""


@dataclass(slots=True)
class Applied:
    study: Study
    is_new: bool
    changed: list[Key]
    notices: list[str] = field(default_factory=list)
    amendment: Amendment | None = None

    @property
    def summary(self) -> str:
        if self.is_new:
            return f"Created {quoted(self.study.slug)}."
        if not self.changed:
            return "The study is as the file says already."
        changed = f"Changed {listed(map(key_name, self.changed), 20, quote=False)}."
        if self.amendment:
            return f"{changed} This is amendment {self.amendment.number}."
        return changed


def apply_study_file(
    file: StudyFile,
    folder: StudyFolder,
    project: Project,
    *,
    publish: bool = False,
    reason: str = "",
    author: str = "",
) -> Applied:
    """``publish`` opens a draft. It never reopens a study that someone has paused or closed.

    With a ``reason``, the file can amend a published study's wording and media.
    """
    file = _with_tables(file, folder)
    with project_turn(project.pk), _naming_keys():
        stored = Study.objects.filter(slug=file.name, dataset__project=project).first()
        if not (stored or is_free(file.name, project.pk)):
            raise SpecError(Fault(("name",), "Another project has, or had, this name. Change it."))
        if stored and not stored.is_draft:
            applied = _apply_to_published(file, folder, stored, reason, author)
        else:
            applied = _apply_to_draft(file, folder, project, stored, publish)
        applied.changed += _describe(file, datasets_of(applied.study))
    applied.notices = [*file.notices, *applied.notices, *_likely_slips(file, applied.study)]
    return applied


def _with_tables(file: StudyFile, folder: StudyFolder) -> StudyFile:
    def open_file(name: str) -> Upload:
        if (found := folder.find(name)) is None:
            raise InputError(
                f"The analysis joins {quoted(name)}, which is not in the study's folder."
            )
        return Upload(name, folder.read(found, MAX_TABLE_BYTES))

    return file.model_copy(update={"analysis": file.analysis.with_tables(open_file)})


def _apply_to_draft(
    file: StudyFile, folder: StudyFolder, project: Project, stored: Study | None, publish: bool
) -> Applied:
    before = datasets_of(stored) if stored else []
    with staging() as area:
        sets = match_sets(file, folder, project, before, area.project)
        datasets = sets.datasets
        spec = _completed(file, datasets, stored)
        changed = list(stored.spec.changes_to(spec)) if stored else []
        for number, (old, new) in enumerate(zip(before, datasets, strict=False)):
            if old != new:
                changed.append(("materials", number, "file"))
        require_fit(spec, datasets, stored)
        study = stored or Study(slug=file.name, specification=spec_text(spec))
        if publish:
            require_publishable(Study(specification=spec_text(spec)), sets_from(spec, datasets))
        if stored:
            change_study(study, spec, datasets)
        else:
            store_design(study, datasets, project, area)
    for old in sets.outdated:  # Or each change to a sentence would leave a version behind.
        if not (studies_using(old).exists() or old.jobs.exists()):
            delete_dataset(old)
    if publish:
        publish_study(study)
        study.refresh_from_db()
    return Applied(study, stored is None, changed, sets.notices)


def _apply_to_published(
    file: StudyFile, folder: StudyFolder, study: Study, reason: str, author: str
) -> Applied:
    datasets = datasets_of(study)
    compared, spec = compare_sets(file, folder, datasets), _completed(file, datasets, study)
    changes, wording = study.spec.changes_to(spec), wording_keys(study.spec)
    fixed = [key for key, is_editable in changes.items() if not (is_editable or key in wording)]
    if faults := [*(Fault(key, _as_published(study, key)) for key in fixed), *compared.redesigned]:
        raise SpecError(*faults).naming_keys(_FIXED)

    corrections = compared.corrections
    corrections.wording = {key: value_at(spec, key) for key in changes if key in wording}
    editable = revised(study.spec, {key: value_at(spec, key) for key in changes if changes[key]})
    # Both steps are checked before either is made.
    as_edited = copy(study)
    as_edited.spec = editable
    if amended := check_corrections(as_edited, corrections):
        if not reason.strip():
            raise ReasonNeededError(_NEEDS_REASON, list(_amendable(amended, datasets)))
        checked_reason(reason)
    change_study(study, editable, datasets)
    applied = Applied(study, False, list(changes))
    if amended:
        applied.amendment = amend_study(study, corrections, reason=reason, author=author)
        study.refresh_from_db()
        for each in amended.sets:
            applied.changed.append(("materials", datasets.index(each.dataset), "file"))
        applied.notices = list(_also_amended(study, amended))
    return applied


def _amendable(changes: Changes, datasets: list[Dataset]) -> Iterator[str]:
    yield from (f"{key_name(key)}: The wording differs." for key in changes.keys)
    for each in changes.sets:
        key = key_name(("materials", datasets.index(each.dataset), "file"))
        if items := dict.fromkeys(stimulus.item.label for stimulus in each.new.values()):
            yield f"{key}: The wording of item {listed(items)} differs."
        if each.files:
            yield f"{key}: The file {listed(file.name for file in each.files)} differs."
        if len(sharing := [study.slug for study in studies_using(each.dataset)]) > 1:
            yield f"{key}: The studies {listed(sharing)} share this set, and would all change."


def _also_amended(study: Study, changes: Changes) -> Iterator[str]:
    using = (other for each in changes.sets for other in studies_using(each.dataset))
    for other in dict.fromkeys(other for other in using if other != study):
        yield (
            f"The study {quoted(other.slug)} shares these materials, and was changed too. If it "
            "has a file, correct that as well."
        )


@contextmanager
def _naming_keys() -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise error.naming_keys(_REFUSED) from error


def _completed(file: StudyFile, datasets: Sequence[Dataset], stored: Study | None) -> StudySpec:
    """The file's specification, with what it leaves to the materials, to Sayso or to chance."""
    spec, left_open = file.specification(), dict[Key, Any]()
    for dataset in reversed(datasets):
        left_open |= suggested_by(dataset)
    words = shipped_words(spec.texts.language)
    if faults := list(unknown_names(("texts", "words"), "word", spec.texts.words, words)):
        raise SpecError(*faults)
    if stored:  # Or each time there would be a new seed.
        drawn = (each for each in stored.spec.settings() if not each.traits.is_copied)
        left_open |= {each.key: each.value for each in drawn}
    if stored and not stored.is_draft:  # A later Sayso may ship other texts than it ran with.
        texts, words = stored.spec.texts, stored.spec.texts.words
        left_open = {key: value_at(stored.spec, key) for key in left_open}
        left_open |= {("texts", name): getattr(texts, name) for name in ("consent", "instructions")}
    changes = {key: value for key, value in left_open.items() if not file.gives(*map(str, key))}
    changes["texts", "words"] = words | spec.texts.words
    if stored and not stored.is_draft:  # A name made from a question's text outlasts a correction.
        pairs = zip(stored.spec.questionnaire, spec.questionnaire, strict=False)
        for place, (published, asked) in enumerate(pairs):
            changes["questionnaire", place, "name"] = asked.name or published.name
    return with_blanks_filled(revised(spec, changes))


def _as_published(study: Study, key: Key) -> str:
    if isinstance(key[-1], int):
        return "This is not as it was published."
    value = value_at(study.spec, key)
    if value is None:
        return "It was published without this."
    if isinstance(value, dict):
        return "These are not as they were published."
    return f"It was published as {textwrap.shorten(json.dumps(value, ensure_ascii=False), 120)}."


def _describe(file: StudyFile, datasets: list[Dataset]) -> Iterator[Key]:
    """Store the descriptions that the file gives anew, and yield their keys."""
    for number, (entry, dataset) in enumerate(zip(file.materials, datasets, strict=True)):
        if entry.description not in ("", dataset.description):
            Dataset.objects.filter(pk=dataset.pk).update(description=entry.description)
            yield "materials", number, "description"


def _likely_slips(file: StudyFile, study: Study) -> Iterator[str]:
    if unused := [name for name in file.texts.block_texts if name not in study.blocks]:
        yield f"texts.block_texts: There is no block {listed(unused)}, so it is not shown."
    usual = Presentation()
    for key, value, traits, applies in file.presentation.settings():
        if not applies and value != value_at(usual, key):
            modes = " or ".join(map(quoted, traits.applies_when["mode"]))
            yield f"presentation.{key[0]}: This has no effect unless the mode is {modes}."
    sources = [(entry.file, entry.sheet) for entry in file.materials]
    for number, source in enumerate(sources):
        if source in sources[:number]:
            yield f"{key_name(('materials', number))}: These sentences are in the study twice."
