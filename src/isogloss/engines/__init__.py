"""Statistical machinery: arrays in, arrays out."""
