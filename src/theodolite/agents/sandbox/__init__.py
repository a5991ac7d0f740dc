"""Where an agent's code runs: a workspace under bubblewrap, from which only the toolkit and the model can be reached."""
