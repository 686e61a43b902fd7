"""What is known of words: priors, lexicons, sentences and translation."""
