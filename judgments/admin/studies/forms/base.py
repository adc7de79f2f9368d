"""A form for a part of a study's specification."""

from typing import Any, ClassVar, get_origin

from django.http import QueryDict

from judgments.admin.shared.grouped_form import GroupedForm
from judgments.admin.shared.setting_fields import conditions_of, field_for, shown_value
from judgments.admin.shared.stale import as_sent, initial_of
from judgments.models import Study
from sayso.spec.checking import SpecError, revised
from sayso.spec.settings import Key, Section


class SettingsForm(GroupedForm):
    """Each setting of ``section`` gets a field, unless the form declares one of that name.

    ``keys`` has each field's place in the specification. A field that ``layout`` does not name
    goes into the last group, so a new setting shows by itself.
    """

    section: ClassVar[str] = ""
    field_names: ClassVar[dict[str, str]] = {}  # Where a field is not named as its setting is.

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        self.keys: dict[str, Key] = {}
        super().__init__(data, study)
        editable = {each.key for each in study.spec.settings() if each.traits.is_editable}
        for name, field in self.fields.items():
            field.disabled = not (study.is_draft or self.keys.get(name) in editable)

    def prepare(self) -> None:
        section: Section = getattr(self.study.spec, self.section)
        for name, declared in type(section).model_fields.items():
            if get_origin(declared.annotation) is not dict:
                field_name = self.field_names.get(name, name)
                field = self.fields.setdefault(field_name, field_for(declared))
                self.keys[field_name] = (self.section, name)
                self.initial[field_name] = shown_value(field, getattr(section, name))
        self.shown_when = self.shown_when | {
            name: [(self.field_names.get(other, other), values) for other, values in needs]
            for name, needs in conditions_of(type(section)).items()
        }

    def unplaced_fields(self) -> list[str]:
        return list(self.keys)

    def clean(self) -> dict[str, Any]:
        self.forgive_hidden_fields()
        return super().clean() or self.cleaned_data

    def subject(self) -> list[object]:
        """What the form is about, for `guard_edits`."""
        return [self.study.pk]

    @property
    def can_save(self) -> bool:
        return not all(field.disabled for field in self.fields.values())

    def ignored_changes(self) -> list[str]:
        """The labels of fixed fields for which something else was sent."""
        return [
            str(bound.label)
            for bound in self
            if bound.field.disabled
            and bound.name in self.data
            and as_sent(self.data.getlist(bound.name)) != initial_of(bound)  # type: ignore[attr-defined]
        ]

    def link_name(self) -> str:
        return self.study.slug

    def changes(self) -> dict[Key, Any]:
        """For `update_study`."""
        values = self.settings()
        open_names = [name for name, field in self.fields.items() if not field.disabled]
        return {self.keys[name]: values[name] for name in open_names if name in self.keys}

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            try:
                self.revised_spec = revised(self.study.spec, self.changes())
            except SpecError as error:
                self.add_faults(error)

    def add_faults(self, error: SpecError) -> None:
        """Each beside its field, if this form has that."""
        for key, message in error.faults:
            self.add_error(self.field_at(key), message)

    def field_at(self, key: Key) -> str | None:
        return {place: name for name, place in self.keys.items() if name in self.fields}.get(key)
