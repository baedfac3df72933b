"""An installer and config doctor for AI coding agents' method packs."""

__version__ = "0.1.0"
