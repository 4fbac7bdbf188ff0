"""What a descriptor is, which ones exist, and describing many images."""
