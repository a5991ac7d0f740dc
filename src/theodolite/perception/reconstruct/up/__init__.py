"""Which way is up, from planes, lines and the way that the camera was held."""
