"""What the API says of a campaign's scorers."""

from typing import Any

from rest_framework import serializers as s


class JudgeSerializer(s.Serializer[Any]):
    state = s.CharField(source="run.state")
    percent = s.IntegerField(source="run.percent")
    error = s.CharField(source="run.error")
    delay = s.CharField(source="run.delay", help_text="Why it is held up, if it is.")
    requests = s.IntegerField(help_text="How many it was last allowed, retries aside.")
    posts = s.IntegerField(help_text="How many it has judged.")
    unasked = s.IntegerField(help_text="The responses that it has yet to be asked about.")
    problems = s.DictField(child=s.IntegerField(), help_text="Replies with no verdict, by cause.")
    rejection = s.CharField(help_text="Why the server rejected a request, if it did.")


class ScorerSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField(source="info.name")
    model = s.CharField(source="info.model", help_text="Empty for a file's scores.")
    own_systems = s.ListField(source="info.own_systems", child=s.CharField())
    scores = s.IntegerField(help_text="All are model-labelled.")
    unreadable = s.IntegerField()
    unmatched = s.IntegerField(source="info.unmatched")
    judge = JudgeSerializer(allow_null=True, help_text="Null unless it was asked here.")


class RequestsSerializer(s.Serializer[Any]):
    model = s.CharField()
    posts = s.IntegerField(help_text="Those with a response that it has not scored.")
    requests = s.IntegerField(help_text="How many it needs for those, retries aside.")
