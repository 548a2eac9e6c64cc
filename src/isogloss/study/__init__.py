"""Models, cross-validation, metrics and explanations, for any system."""
