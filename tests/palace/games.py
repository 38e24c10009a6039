"""Palace as the rest of arena holds it."""

from arena.palace import make_rules
from arena.palace.adapter.ruleset import Palace


def palace(preset="standard", **settings):
    return Palace(make_rules(preset, **settings))
