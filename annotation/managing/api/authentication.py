from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotation.accounts.models import User
from annotation.accounts.tokens import holder_of_api_token
from annotation.labelling.access import LabelerAuthentication


class UserAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None]:
        if user := holder_of_api_token(request):
            return user, None
        raise AuthenticationFailed(
            _("Send your personal API token. If it has expired, make a new one.")
        )

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class UserScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class: type[BaseAuthentication] = UserAuthentication
    name = "personalToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class LabelerScheme(UserScheme):  # type: ignore[no-untyped-call]
    target_class = LabelerAuthentication
    name = "labelerToken"
