"""Edits of a model. Each is called within `editing`, which retypes, and checks or undoes it."""
