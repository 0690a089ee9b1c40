"""Shape and content rules, a file per family. Importing a file registers its rules."""

from graphwright._families import load_families

load_families(__name__)
