"""Settings for Sphinx. `make docs` builds the manual into build/docs."""

import re

from graphwright import __version__

project, release = "Graphwright", __version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinxcontrib.typer",
]

myst_heading_anchors = 3
default_role = "code"  # docstrings put code in single backticks, as Markdown does
autodoc_default_options = {"members": True, "inherited-members": "int,tuple,Mapping,BaseException"}
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_custom_sections = [("Outputs", "params_style")]
python_use_unqualified_type_names = True
smartquotes_action = "D"  # dashes alone: quotes are mostly those of Python strings
toc_object_entries_show_parents = "hide"

html_theme = "furo"  # it has its own search, and asks no other host for fonts or scripts
html_title = project
html_show_copyright = html_copy_source = False


def _skip_fields(app, what, name, member, skip, options):
    """A named tuple's fields are described in the docstring of their class."""
    return True if (member.__doc__ or "").startswith("Alias for field number") else None


def _as_plain_text(app, what, name, member, options, lines):
    if name.startswith("graphwright.op."):  # onnx's descriptions are no reStructuredText
        lines[:] = [re.sub(r"([*|\\]|_\b)", r"\\\1", line.replace("`", "")) for line in lines]
        lines[:] = ["Outputs:" if line == "Returns:" else line for line in lines]
    elif what == "property":  # or the words before a colon are taken for its type
        lines[:0] = ["..", ""]


def setup(app):
    app.connect("autodoc-process-docstring", _as_plain_text, priority=400)  # before napoleon
    app.connect("autodoc-skip-member", _skip_fields)
