"""One module a layout, each with `matches(folder)` and `read(folder, intrinsics)`."""
