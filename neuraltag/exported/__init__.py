"""Tagging with an exported folder. Nothing here needs torch."""

from neuraltag.exported.folder import open_exported

__all__ = ["open_exported"]
