"""Finding what has gone wrong: between two runtimes, and between two versions of a model."""
