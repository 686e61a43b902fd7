"""Following the camera's motion, and the text in view, from frame to frame."""
