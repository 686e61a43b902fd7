"""The line recognizer: its network, batches, training and export."""
