"""Rewrite rules, a file per family. Every `Rule` in these modules is built in."""
