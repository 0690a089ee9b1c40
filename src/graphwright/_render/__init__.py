"""Models as people read them. `page` and `terminal` load slow libraries: import them late."""
