"""Skipping padding: what works on each token alone runs on the real tokens only."""
