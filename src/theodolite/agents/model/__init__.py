"""The one way to a language model: every request, whichever harness makes it, is limited and recorded here."""
