"""Strings and bytes, and values written as text."""

from brushfire.compiler.library.text import borrowed, editing, formats, letters, templates

__all__ = ["borrowed", "editing", "formats", "letters", "templates"]
