"""Groups of related images, splits, metrics and intervals."""
