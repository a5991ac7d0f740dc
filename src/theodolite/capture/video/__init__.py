"""Videos to frames: one pass of decoding, and a choice among the frames that it set aside."""
