"""The stages that only the two papers' methods have."""
