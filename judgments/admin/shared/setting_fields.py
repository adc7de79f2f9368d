"""Make a form's field from what the specification declares about a setting."""

from typing import Any, get_args, get_origin

from django import forms
from pydantic.fields import FieldInfo

from judgments.admin.shared.fields import lines_of, tick
from sayso.spec.settings import Section, limit_of, traits_of

_SHORT = 35  # In characters.


class LinesField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        return lines_of(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)


class _EmptyForDefault(forms.Field):
    def __init__(self, *, default: Any, **usual: Any) -> None:
        super().__init__(**usual)
        self.default = default

    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        return self.default if number is None else number


class _WholeNumber(_EmptyForDefault, forms.IntegerField):
    pass


class _Number(_EmptyForDefault, forms.FloatField):
    pass


def field_for(declared: FieldInfo, *, required: bool | None = None) -> forms.Field:
    """Its limits only guide the browser and word the usual errors. The specification decides."""
    kinds, traits = (declared.annotation, *get_args(declared.annotation)), traits_of(declared)
    label, about = declared.title or "", declared.description or ""
    is_list = get_origin(declared.annotation) is list
    is_number = int in kinds or float in kinds
    has_default = not (declared.is_required() or declared.default_factory)
    default = declared.default if has_default else None
    if required is None:  # An empty field stands for the default, unless that is a text.
        may_be_empty = has_default and (is_number or traits.choices or not default)
        required = declared.is_required() or not (is_list or may_be_empty)
    usual: dict[str, Any] = {"label": label, "help_text": about, "required": required}
    if bool in kinds:
        return tick(label, about)
    if traits.names and is_list:
        return forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, **usual)
    if traits.names or traits.choices:
        choices = list(traits.choices.items())
        return forms.TypedChoiceField(choices=choices, empty_value=default or "", **usual)
    if is_number:
        usual |= {"min_value": limit_of(declared, "ge"), "max_value": limit_of(declared, "le")}
        field = (_WholeNumber if int in kinds else _Number)(default=default, **usual)
        if default is not None:
            field.widget.attrs["placeholder"] = str(default)
        return field
    longest = limit_of(declared, "max_length")
    widget: forms.Widget = forms.TextInput({"dir": "auto"})
    if traits.rows:
        widget = forms.Textarea({"rows": traits.rows, "dir": "auto"})
    elif longest and longest <= _SHORT:
        widget = forms.TextInput({"class": "short"})
    if is_list:
        usual["help_text"] = f"One on each line. {about}".strip()
        return LinesField(widget=widget, **usual)
    return forms.CharField(max_length=longest, widget=widget, **usual)


def shown_value(field: forms.Field, value: Any) -> Any:
    """A setting's value, as its field shows it."""
    if isinstance(field, LinesField):
        return "\n".join(filter(None, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def conditions_of(kind: type[Section]) -> dict[str, list[tuple[str, list[str]]]]:
    """A form's ``shown_when``, for the settings that apply only with some values of others."""
    return {
        name: [
            (other, ["on" if value is True else value for value in values])
            for other, values in needs.items()
        ]
        for name, declared in kind.model_fields.items()
        if (needs := traits_of(declared).applies_when)
    }


def with_unused_reset(kind: type[Section], values: dict[str, Any]) -> dict[str, Any]:
    """A field that the page hides still sends what was typed in it."""
    reset = dict(values)
    for name, declared in kind.model_fields.items():
        needs = traits_of(declared).applies_when.items()
        if not all(values[other] in allowed for other, allowed in needs):
            reset[name] = declared.get_default(call_default_factory=True)
    return reset
