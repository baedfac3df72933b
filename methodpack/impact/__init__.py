"""Which exported symbols an edit changed, and which files use them. See docs/impact.md."""

from methodpack.impact.change import ExportChange
from methodpack.impact.comparison import changes
from methodpack.impact.languages import language_of
from methodpack.impact.search import dependents

__all__ = ["ExportChange", "changes", "dependents", "language_of"]
