"""From an export to what a runtime or a front end loads."""
