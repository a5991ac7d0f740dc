"""The models that turn words, boxes and clicks into masks."""
