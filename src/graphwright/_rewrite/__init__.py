"""The engine that every pass runs its rules on: patterns, the matcher and the worklist."""
