"""Synthetic text: fonts, phrases, typeset lines, strips and whole scenes."""
