"""Number regions: a display is found, read many ways, and checked against its rules."""
