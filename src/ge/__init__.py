"""Import paths for programs written in the `ge` eager style."""
