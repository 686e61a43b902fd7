"""Training data and the trainer for the text map."""
