"""Camera-like test scenes of what people hold up, in fonts kept out of training."""
