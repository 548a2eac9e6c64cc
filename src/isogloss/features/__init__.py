"""Pure functions from audio, and the store that computes each once."""
