"""Drawing: the map, an observer's view and the frames. Each picture fills its file, so a share of one is of both."""
