"""The fields for a question's type, its text, and the settings that each type declares."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from judgments.admin.shared.fields import ExplainedChoiceField, named
from judgments.admin.shared.grouped_form import GroupedForm
from judgments.admin.shared.setting_fields import field_for, shown_value
from judgments.catalogue import catalogue
from judgments.models import Dataset
from judgments.questions import QUESTION_PAGES
from sayso.spec.questions import QUESTION_TYPES, Question
from sayso.spec.settings import STORED, traits_of

TYPE, TEXT = "task", "question"  # The names of those two fields.


class QuestionFields:
    """Adds them to ``form``. ``stored`` is the question that is being edited, if there is one.

    Types that declare a setting alike share its field, so it outlasts a change of type.
    """

    def __init__(
        self, form: GroupedForm, datasets: Sequence[Dataset], stored: Question | None
    ) -> None:
        self.form, self.datasets, self.stored = form, datasets, stored
        self.names: list[str] = []  # Of the types' own fields, in the order in which they stand.
        self._declared: dict[str, tuple[str, str]] = {}  # By field: the setting that it is for.
        self._left_to_sayso: set[str] = set()
        form.fields[TYPE] = ExplainedChoiceField(
            label=Question.model_fields["type"].title,
            choices=[(key, kind.title) for key, kind in QUESTION_TYPES.items()],
            notes={key: _about(kind) for key, kind in QUESTION_TYPES.items()},
        )
        form.fields[TEXT] = field_for(Question.model_fields["text"])
        self._fields_of = {key: self._add_type(kind) for key, kind in QUESTION_TYPES.items()}
        form.initial[TYPE] = next(iter(QUESTION_TYPES))
        if stored:
            self._start_from(stored)

    def _add_type(self, kind: type[Question]) -> dict[str, str]:
        """Return the name of the field for each of its own settings."""
        special = QUESTION_PAGES[kind.key].form_fields(self.datasets[0])
        fields, place = {}, len(self.names)
        # Backwards, so that a new field stands before the shared ones that are declared after it.
        for name, declared in reversed(kind.model_fields.items()):
            if name in Question.model_fields:
                continue
            alike = (each for each, was in self._declared.items() if was == (name, repr(declared)))
            if field_name := next(alike, ""):
                place = min(place, self.names.index(field_name))
            else:
                field_name = f"{kind.key}_{name}" if name in self.form.fields else name
                self._add_field(field_name, name, declared, special.get(name))
                self.names.insert(place, field_name)
            fields[name] = field_name
        return fields

    def _add_field(
        self, field_name: str, name: str, declared: FieldInfo, special: forms.Field | None
    ) -> None:
        field = special or field_for(declared, required=False)
        if (named_kind := traits_of(declared).names) and isinstance(field, forms.ChoiceField):
            stored = getattr(self.stored, name, "")
            offered = [*self._names_of(named_kind), *([stored] if isinstance(stored, str) else [])]
            choices = dict(named("None", filter(None, offered)))
            field.choices = list((choices | dict(getattr(field, "choices", []))).items())
        self.form.fields[field_name] = field
        self._declared[field_name] = (name, repr(declared))
        default = declared.get_default(call_default_factory=True)
        self.form.initial[field_name] = shown_value(field, default)

    def _names_of(self, kind: str) -> list[str]:
        if kind == "factor":
            return [name for dataset in self.datasets for name, _ in dataset.factors]
        return [name for dataset in self.datasets for name in dataset.columns]

    def _start_from(self, question: Question) -> None:
        self.form.initial[TYPE] = question.key
        shipped = _as_shipped(question, self.form.study.spec.texts.language)
        for name, field_name in self.fields_of(question.key).items():
            field, value = self.form.fields[field_name], getattr(question, name)
            # Left empty, a shipped text or shipped labels follow the type when it is changed.
            if name in shipped and value == shipped[name]:
                self._left_to_sayso.add(name)
                value = type(value)()
            if isinstance(value, str) and "\n" in value:  # A box of one line would join them.
                field.widget = forms.Textarea({"rows": 3, "dir": "auto"})
            self.form.initial[field_name] = shown_value(field, value)

    def fields_of(self, type_key: str) -> dict[str, str]:
        """The name of the field for each setting of a type."""
        return self._fields_of.get(type_key, {}) | {"type": TYPE, "text": TEXT}

    @property
    def shown_when(self) -> dict[str, list[tuple[str, list[str]]]]:
        return {
            name: [(TYPE, [key for key, own in self._fields_of.items() if name in own.values()])]
            for name in self.names
        }

    def question(self, values: dict[str, Any]) -> dict[str, Any]:
        """As plain data, with the stored question's settings where there is no field here."""
        stored = self.stored.dump() if self.stored else {}
        fields = self.fields_of(values[TYPE])
        shared = {name: stored[name] for name in Question.model_fields if name in stored}
        given = {name: values[field] for name, field in fields.items() if values[field] is not None}
        if stored.get("type") != values[TYPE]:
            return shared | given
        # The box of labels cannot show which points have none, so what is untouched stays.
        untouched = {name for name in fields if fields[name] not in self.form.changed_data}
        if len(untouched) < len(fields):
            untouched -= self._left_to_sayso
        kept = shared | given | {name: stored[name] for name in untouched}
        try:
            QUESTION_TYPES[values[TYPE]].model_validate(kept, context=STORED)
        except ValidationError:  # Such as the stored labels, after a change to the points.
            return kept if len(untouched) == len(fields) else shared | given
        return kept


def _about(kind: type[Question]) -> str:
    return kind.about or (f"Asks for {kind.asks_for}." if kind.asks_for else "")


def _as_shipped(question: Question, language: str) -> dict[str, Any]:
    """The text and labels that it would have if the researcher had given none."""
    page, texts = QUESTION_PAGES[question.key], catalogue(language)
    shipped: dict[str, Any] = {"text": page.shipped_text(texts)}
    if labels := page.shipped_labels(texts, question):
        filled = type(question).model_validate(question.dump() | {"labels": labels}, context=STORED)
        shipped["labels"] = filled.dump()["labels"]
    return shipped


def shipped_by_language(tags: Iterable[str]) -> dict[str, Any]:
    """What an empty field stands for, by language and type."""

    def shipped(tag: str, key: str) -> dict[str, str]:
        page, texts = QUESTION_PAGES[key], catalogue(tag)
        labels = page.shipped_labels(texts, QUESTION_TYPES[key](type=key))
        return {TEXT: page.shipped_text(texts), "labels": "\n".join(labels)}

    return {tag: {key: shipped(tag, key) for key in QUESTION_TYPES} for tag in tags}
