"""The systems by name, and the presets. A system's module is imported only when it is asked for."""

SYSTEMS = {
    "embedding": "embedding.Embedding",
}

PRESETS = {
    "language": ("embedding",),
    "accent": ("embedding",),
}
