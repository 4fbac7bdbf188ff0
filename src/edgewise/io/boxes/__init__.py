"""The file formats of boxed data sets."""
