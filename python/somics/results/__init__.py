"""What a workflow found, and how that and its model are kept on disk."""
