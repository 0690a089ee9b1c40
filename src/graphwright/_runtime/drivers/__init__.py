"""A file for each runtime, of the same form as one that a user writes.

Each runs in the runtime's own environment and is copied into bug reports, so it stands alone.
`load(path, *options)` gives a function from feeds to results. `describe(*options)` gives the
runtime's version, or raises if it cannot work with these options.
"""
