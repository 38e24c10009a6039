"""What arena relies on in a `Ruleset`."""

import pickle
import random

import pytest

from arena.catalogue import stored_rules, typed_rules
from arena.palace.adapter.ruleset import Palace
from tests.palace.mixes import random_rules

MIXES = [Palace(random_rules(random.Random(seed))) for seed in range(40)]


@pytest.mark.parametrize("rules", MIXES)
def test_rules_come_back_the_same_from_the_store_the_flags_and_a_worker(rules):
    name, changes = rules.as_typed()
    twins = [
        stored_rules(rules.to_dict(), rules.seats),
        typed_rules(name, changes | {"seats": rules.seats}),
        pickle.loads(pickle.dumps(rules)),
    ]
    for twin in twins:
        assert (twin, hash(twin), repr(twin)) == (rules, hash(rules), repr(rules))


def test_other_rules_give_another_key_for_the_cache():
    assert len(set(map(repr, MIXES))) == len(set(MIXES)) == len(MIXES)
