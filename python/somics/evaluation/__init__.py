"""Leak-free cross-validation of classifiers and regressors, beside their baselines."""

import lazy_loader

# The names in __init__.pyi load on first use, since only `train` needs scikit-learn's models.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
