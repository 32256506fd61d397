"""Django's database sessions, with a quicker look-up: a browser sends one with every label."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.db.models.functions import Now

from annotation.database.prepared import prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        for data in _stored(self.session_key or ""):
            return self.decode(data)
        return super().load()  # It forgets a key that is unknown.


@prepared
def _stored(key: str) -> QuerySet[Session, str]:
    live = Session.objects.filter(session_key=key, expire_date__gt=Now())
    return live.values_list("session_data", flat=True)
