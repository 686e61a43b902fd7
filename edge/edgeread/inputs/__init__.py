"""Image files and arrays, decoded to upright pixels."""
