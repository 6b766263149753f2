"""What a model finds in a table, and how that and the model are kept on disk."""
