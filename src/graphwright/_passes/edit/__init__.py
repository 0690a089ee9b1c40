"""Edits of a whole model. Each is called within `transaction`, which checks it or undoes it."""
