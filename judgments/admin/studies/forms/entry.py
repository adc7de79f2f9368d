"""A form for one entry of a list of sections, such as a question. `entries.py` has its pages."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.http import QueryDict

from judgments.admin.shared.grouped_form import GroupedForm
from judgments.admin.shared.setting_fields import conditions_of, field_for, shown_value
from judgments.models import Study
from sayso.spec.checking import SpecError
from sayso.spec.settings import Section, limit_of, section_in
from sayso.spec.study import StudySpec


@dataclass(frozen=True, slots=True)
class Summary:
    """An entry, as its list shows it."""

    title: str
    facts: list[str]
    warnings: list[str] = field(default_factory=list)


class EntryForm(GroupedForm):
    """``place`` counts from 0, and is None for a new entry. Each setting gets a field."""

    key: ClassVar[str]  # Of the list, in the specification.
    tab: ClassVar[str]
    noun: ClassVar[str]
    is_ordered: ClassVar[bool] = True

    def __init__(self, data: QueryDict | None, study: Study, place: int | None) -> None:
        self.place = place
        self.stored: Any = None if place is None else self.entries(study)[place]
        self.field_of: dict[str, str] = {}  # By the setting's name.
        super().__init__(data, study)
        for each in self.fields.values():
            each.disabled = not study.is_draft

    @classmethod
    def entries(cls, study: Study) -> list[Any]:
        return getattr(study.spec, cls.key)

    @classmethod
    def kind(cls) -> type[Section]:
        return section_in(StudySpec.model_fields[cls.key]) or Section

    @classmethod
    def limits(cls) -> tuple[int, int]:
        """The fewest entries and the most."""
        declared = StudySpec.model_fields[cls.key]
        return limit_of(declared, "min_length") or 0, limit_of(declared, "max_length")

    @classmethod
    def summaries(cls, study: Study) -> list[Summary]:
        raise NotImplementedError

    @classmethod
    def name_of(cls, entry: Any) -> str:
        """What it is known by when it has been both changed and moved; empty if by nothing."""
        return ""

    @classmethod
    def completed(cls, study: Study, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The list as it is stored, after any change to it."""
        return entries

    def prepare(self) -> None:
        self.add_settings(*self.kind().model_fields)
        self.shown_when = conditions_of(self.kind())

    def add_settings(self, *names: str) -> None:
        for name in names:
            declared = self.kind().model_fields[name]
            self.field_of[name] = name
            self.fields.setdefault(name, field_for(declared))
            if self.stored:
                self.initial[name] = shown_value(self.fields[name], getattr(self.stored, name))
            elif not declared.is_required():
                default = declared.get_default(call_default_factory=True)
                self.initial[name] = shown_value(self.fields[name], default)

    def unplaced_fields(self) -> list[str]:
        return list(self.field_of.values())

    def clean(self) -> dict[str, Any]:
        self.forgive_hidden_fields()
        return self.cleaned_data

    def entry(self) -> dict[str, Any]:
        """As plain data. What was not touched stays exactly as it is stored."""
        values = self.settings()
        return {
            name: values[each]
            if each in self.changed_data or not self.stored
            else getattr(self.stored, name)
            for name, each in self.field_of.items()
        }

    def field_for_setting(self, name: str) -> str | None:
        return self.field_of.get(name)

    def add_faults(self, error: SpecError) -> None:
        """Each beside its field, if this form has that."""
        own = (self.key, len(self.entries(self.study)) if self.place is None else self.place)
        for key, message in error.faults:
            if key[:2] == own and key[2:]:
                self.add_error(self.field_for_setting(str(key[2])), message)
            elif key[0] == self.key and key[1:] and key[:2] != own:
                self.add_error(None, f"{self.noun.capitalize()} {int(key[1]) + 1}: {message}")
            else:
                self.add_error(None, message)
