"""Tags that show a post's or a response's text as labelers saw it."""

from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.rendering.markdown import to_html
from annotation.results.pages.conversations import ShownPost
from models_core.text.turns import replies_in

register = template.Library()


@register.filter
def shown(text: str, rendered: bool) -> SafeString:
    """Give a text in an element of its own, rendered or as typed."""
    if rendered:
        return format_html('<div class="rendered">{}</div>', mark_safe(to_html(text)))  # noqa: S308
    return format_html('<span class="typed">{}</span>', text)


@register.filter
def last_reply(response: str) -> str:
    return replies_in(response)[-1]


@register.filter
def as_far_as(post: ShownPost, response: str) -> ShownPost:
    return post.as_far_as(response)


@register.inclusion_tag("results/parts/response.html", takes_context=True)
def response_to(context: template.Context, post: ShownPost, response: str) -> dict[str, Any]:
    """Draw the reply that was rated, after any turns of its own that led to it."""
    return {
        "turns": post.leading_to(response),
        "reply": last_reply(response),
        "rendered": context["rendered"],
    }
