"""Stored models: a catalog in SQL, files in a folder or a bucket, and a cache of loaded ones."""

from app.registry.registry import Registry, Version, open_registry

__all__ = ["Registry", "Version", "open_registry"]
