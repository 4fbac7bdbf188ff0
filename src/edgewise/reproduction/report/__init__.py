"""The self-contained HTML report of a workflow run."""
