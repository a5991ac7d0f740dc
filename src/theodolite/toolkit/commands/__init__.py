"""One module for each command or family of commands. Each function takes a Session and returns a Reading."""
