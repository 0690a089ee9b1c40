"""What changes between two versions of an operator, a file per family. All are loaded."""
