"""Compiling, vectors, threads, fingerprints and progress bars."""
