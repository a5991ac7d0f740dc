"""One module a layout, with `read(path, intrinsics)` and, for a folder, `matches(folder)`."""
