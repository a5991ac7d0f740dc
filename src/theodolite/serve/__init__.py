"""One machine's perception models, for many clients."""

# Those that have a function which is `served`.
MODULES = (
    *("reconstruct.da3.backend", "reconstruct.da3.passes"),
    *("segment.choice", "segment.detr", "segment.grounding_dino", "segment.sam2", "segment.sam3"),
)
