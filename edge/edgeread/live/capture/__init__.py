"""Frames from cameras, streams, video files and folders."""
