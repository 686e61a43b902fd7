"""Finding text: from pixels to letters, candidate lines, and verified lines."""
