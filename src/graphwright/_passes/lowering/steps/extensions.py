"""The versions that only add, where the step back needs a word about what was added."""

from graphwright._passes.lowering.versions import idle, new_choices

idle(8, "MaxPool", "storage_order")  # of the indices
idle(19, "Cast CastLike", "saturate")  # for the float8 types
idle(24, "Cast CastLike", "round_mode")  # for float8e8m0
idle(27, "Range", "stash_type")  # for the 16-bit floats, which are then widened

new_choices(18, "ScatterElements ScatterND", "reduction", "max", "min")
new_choices(19, "Pad", "mode", "wrap")
new_choices(19, "Resize", "coordinate_transformation_mode", "half_pixel_symmetric")
