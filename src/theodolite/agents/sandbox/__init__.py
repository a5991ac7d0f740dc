"""Where an agent's code runs: a workspace under bubblewrap, from which it reaches only the toolkit and the model."""
