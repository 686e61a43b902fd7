"""Training and measures of the stages that only the two papers have."""
