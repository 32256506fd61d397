"""What every operation on a campaign has in common."""

from typing import TYPE_CHECKING, Any, ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.accounts.models import User
from annotation.campaigns.models import Campaign
from annotation.forms import errors_shown_on
from models_core.errors import UserError

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Operation(forms.Form):
    heading: ClassVar["StrOrPromise"]
    intro: ClassVar["StrOrPromise"] = ""
    button: ClassVar["StrOrPromise"] = _("Save")
    back: ClassVar[str] = "campaign"
    """The page that it belongs to."""
    dangerous: ClassVar[bool] = False
    for_labelling: ClassVar[bool] = False
    """If so, it has no use where the labels were uploaded."""

    link: str | None = None
    """A one-time link that performing it has made."""

    def __init__(
        self, data: Any = None, files: Any = None, *, campaign: Campaign, user: User, **target: Any
    ) -> None:
        """`target` is what the URL says of the part of the campaign that it is about."""
        self.campaign, self.user, self.target = campaign, user, target
        super().__init__(data, files, initial=self.current())

    def current(self) -> dict[str, Any]:
        return {}

    def frozen(self) -> list[str]:
        """The fields that can no longer change."""
        return []

    def perform(self, **chosen: Any) -> None:
        raise NotImplementedError

    def attempt(self) -> bool:
        if self.is_valid():
            with errors_shown_on(self):
                if self.for_labelling and not self.campaign.collects:
                    raise UserError(_("This campaign's labels were not collected here."))
                self.perform(**self.cleaned_data)
        return self.is_valid()
