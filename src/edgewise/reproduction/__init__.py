"""What the workflow plans, runs and reports."""
