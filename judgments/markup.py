"""The Markdown that researchers may use in consent forms and instructions."""

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()
# HTML stays text. Images are off: they would tell another site who is taking part.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))
