"""Files on disk to upright frames, with depth, poses and intrinsics where the files hold them."""
