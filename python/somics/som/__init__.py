"""Self-organizing maps: what they share, and the batch and online ways to train them."""
