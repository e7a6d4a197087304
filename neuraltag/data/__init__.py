"""Annotated data: reading it, writing it, fetching it, and splitting it."""
