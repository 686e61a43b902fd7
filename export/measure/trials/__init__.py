"""Camera-like test scenes of what people hold up, and the commands that score readers on them."""
