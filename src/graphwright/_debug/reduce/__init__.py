"""Where a runtime parts from another on one model, and the few nodes that show it."""
