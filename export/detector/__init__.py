"""Training of the stages that find lines: the cascade, the constraints and the verifier."""
