"""The verbs of the Python API, one file each. They join corpora, studies and reports."""
