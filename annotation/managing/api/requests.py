"""Forms as the bodies of requests, so that each operation is defined and checked once."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.request import Request

Form = TypeVar("Form", bound=forms.Form)


def bound(make: Callable[..., Form], request: Request) -> Form:
    """A field that is left out has the value that its page would show."""
    blank = make()
    if not isinstance(request.data, Mapping):
        raise ParseError(_("The body must be a JSON object or a form."))
    if unknown := request.data.keys() - blank.fields.keys():
        raise ValidationError({name: [_("There is no such field.")] for name in unknown})
    # A form takes any text for true, and any object for text, so types are checked first.
    types = serializer_of(type(blank), partial=True)(data=request.data, partial=True)
    types.is_valid(raise_exception=True)
    values = {field.name: field.initial for field in blank} | types.validated_data
    return make(values, request.FILES)


def refusal(form: forms.Form) -> ValidationError:
    errors = {name: list(map(str, each)) for name, each in form.errors.items()}
    general = errors.pop(NON_FIELD_ERRORS, [])
    return ValidationError(errors | {"detail": " ".join(general)} if general else errors)


def serializer_of(form: type[forms.Form], *, partial: bool = False) -> Any:
    """With `partial`, what is left out stays as it is."""
    fields = {name: _described(field, partial) for name, field in form.base_fields.items()}
    return type(form.__name__, (serializers.Serializer,), fields)


def _described(field: forms.Field, partial: bool) -> serializers.Field[Any, Any, Any, Any]:
    common: dict[str, Any] = {"help_text": f"{field.label}. {field.help_text}".strip()}
    if field.initial is not None and not partial:
        common["default"] = field.initial
    else:
        common["required"] = field.required and not partial
    match field:
        case forms.BooleanField():
            return serializers.BooleanField(**common)
        case forms.FloatField():
            return serializers.FloatField(allow_null=not field.required, **common)
        case forms.JSONField():
            return serializers.DictField(**common)
        case forms.IntegerField():
            bounds: dict[str, Any] = {"min_value": field.min_value, "max_value": field.max_value}
            return serializers.IntegerField(allow_null=not field.required, **bounds, **common)
        case forms.FileField():
            return serializers.FileField(**common)
        case forms.MultipleChoiceField():
            return serializers.ListField(child=serializers.CharField(), **common)
        case forms.ChoiceField():
            return serializers.ChoiceField([key for key, _label in field.choices], **common)  # type: ignore[union-attr,misc]
    return serializers.CharField(allow_blank=not field.required, **common)
