"""A page for aiming the camera and setting up regions, for a phone or a laptop."""
