"""The engine that every pass runs its rules on: patterns, the matcher and the worklist."""

from graphwright._rewrite.driver import REMOVE_DEAD, Driver, Options, Progress, apply_rules, why_not
from graphwright._rewrite.matches import Match, find
from graphwright._rewrite.rule import Declined, Rule, rewrite
