"""The harness with no language model: a fixed set of question forms, each understood whole or not at all."""
