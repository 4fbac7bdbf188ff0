"""The protocols that the workflow runs, on arrays."""
