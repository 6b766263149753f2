"""The level at which the log, the page and the figures call a term or a difference found."""

SIGNIFICANT_FDR = 0.05
