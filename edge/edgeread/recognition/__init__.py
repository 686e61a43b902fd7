"""Reading one line: its words, how sure they are, and which way up it stands."""
