"""The live loop: frames in, and each text said once."""
