"""What the forms of every page share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.posts import pooled_text


class Paragraphs(forms.CharField):
    widget = forms.Textarea({"rows": 5})

    def to_python(self, value: Any) -> str:
        return pooled_text(super().to_python(value) or "")  # Browsers send their own line ends.


class UserFileField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> UserFile | None:
        upload = super().clean(data, initial)
        try:
            return UserFile.from_stream(upload.name, upload) if upload else None
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


@contextmanager
def errors_shown_on(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))
