"""Fetching, verifying and splitting data sets."""
