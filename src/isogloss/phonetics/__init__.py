"""Phone sets, lexicons, the aligner, the phone recogniser and articulatory networks."""
