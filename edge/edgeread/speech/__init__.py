"""Speech: what is said, the engines that say it, and the thread that keeps them off the camera."""
