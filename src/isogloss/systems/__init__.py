"""The recognisers, one a file, all with one protocol."""
