"""Template filters: researchers' Markdown, and the library's messages."""

import re
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from judgments.domain.recruiting import platforms

register = template.Library()
# HTML stays text. Images are off: they would tell another site who is taking part.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
_FIELDS = {
    "yes": "Answer that accepts",
    "labels": "Labels in order",
    "confidence-labels": "Confidence labels",
    "missing": "Codes for no answer",
    "columns": "Columns of answers",
    "sheet": "Sheets or sets",
    "sample": "Participants",
    "filter-raters": "Rater filter",
    "signal": "Signal",
    "skip-empty": "Resume without them",
    "words": "Fewest and most words",
    "layout": "It holds",
    "per-path": "Sentences for each pivot",
    "language": "Language of the sentences",
    "regression": "Combine the measures by regression",
    "slug": "Link name",
    "where": "Keep only",
    "by": "Groups",
    "split": "Split the condition",
    **{name: name.capitalize() for name in ("format", "encoding", "response", "confidence")},
}


@register.filter
def without_flags(message: str) -> str:
    """The library's messages name command-line options; a page has fields for them."""
    return re.sub(
        r"--([a-z-]+)(?:=\S+(?=;))?",
        lambda m: f"“{_FIELDS[m[1]]}”" if m[1] in _FIELDS else m[0],
        message,
    )


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def word(words: dict[str, str], key: str) -> str:
    return words[key]


@register.filter
def naming(text: str, platform: str) -> str:
    return text.replace("{platform}", platform)


@register.filter
def money(cents: int, currency: str) -> str:
    return platforms.money(cents, currency)


@register.filter
def described(changes: dict[str, Any]) -> str:
    """How a report's run differs from the usual one."""
    parts = [
        f"{title} {name}: {', '.join(levels)}"
        for key, title in (("signal", "signal in"), ("where", "only"))
        for name, levels in changes.get(key, {}).items()
    ]
    parts += [f"by {', '.join(changes['by']) or 'nothing'}"] if "by" in changes else []
    methods = changes.get("methods", {}).items()
    parts += [name.replace("_", " ") + ("" if v is True else f" {v}") for name, v in methods]
    return f"With {'; '.join(parts)}" if parts else "The usual options"
