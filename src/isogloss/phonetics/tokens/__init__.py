"""Finding the tokens of a study of tone: words that a lexicon selects, or the intervals of a labelled tier."""
