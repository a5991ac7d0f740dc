"""The harness that needs only an OpenAI-compatible endpoint: a loop of tool calls on the toolkit."""
