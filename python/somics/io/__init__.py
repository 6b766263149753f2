"""Bytes to a Table, and tables to bytes: a module per format, and no analysis."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["checkpoint", "result"])
