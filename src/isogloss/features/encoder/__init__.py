"""The pretrained encoder: Whisper, from its published weights to pooled layers and language logits."""
