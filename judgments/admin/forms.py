"""Forms for projects and uploads."""

import base64
import binascii

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms.boundfield import BoundField

from judgments.models import Membership, Project
from sayso.limits import MAX_BYTES

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        labels = {"description": "Description (optional)"}
        widgets = {"description": forms.Textarea({"rows": 3})}


def read_upload(file: UploadedFile) -> bytes:
    return file.read(MAX_BYTES + 1)  # Enough for the reader to refuse a larger file.


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def optional(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(required=False, max_length=1000, label=label, help_text=help_text)


def encoding_field() -> forms.ChoiceField:
    choices = [("", "As recognised"), *_ENCODINGS.items()]
    return forms.ChoiceField(required=False, choices=choices, help_text="If letters look wrong.")


def split_field() -> forms.CharField:
    return optional("Split the condition into factors", "For “wh_long”, type: island, distance")


class MaterialsFileForm(forms.Form):
    file = forms.FileField(label="Materials file")


class PreviewedMaterialsForm(forms.Form):
    """Carries the file itself, which is read and checked again at each step."""

    content = forms.CharField(widget=forms.HiddenInput)
    name = forms.CharField(required=False, max_length=200, label="Name of these materials")
    format = forms.ChoiceField(
        required=False,
        help_text="Workbooks are always spreadsheets.",
        choices=[
            ("", "As recognised"),
            ("table", "Spreadsheet"),
            ("turktools", "turktools or Linger"),
            ("ibex", "Ibex items"),
            ("lines", "One sentence on each line"),
        ],
    )
    encoding = encoding_field()
    item = optional("Column of item sets")
    text = optional("Column of sentences")
    split = split_field()

    def reading_fields(self) -> list[BoundField]:
        return [field for field in self if field.name not in ("content", "name")]

    def clean_content(self) -> bytes:
        try:
            return base64.b64decode(self.cleaned_data["content"], validate=True)
        except (binascii.Error, ValueError) as error:
            raise forms.ValidationError("The file was damaged. Upload it again.") from error


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Membership.Role.choices)
    email = forms.EmailField(required=False, max_length=254)
