import itertools
import random

from memlore.text.near_pairs import near_pairs
from memlore.text.words import overlap


def test_near_pairs_are_those_that_comparing_all_would_give():
    chance = random.Random(1)
    words = [f"word{n}" for n in range(300)]
    facts = [" ".join(chance.sample(words, chance.randint(3, 9))) for _ in range(150)]
    facts += [" ".join([*fact.split()[1:], chance.choice(words)]) for fact in facts[:60]]
    pairs = {(a, b) for a, b in itertools.combinations(range(len(facts)), 2) if overlap(facts[a], facts[b]) >= 0.6}
    assert len(pairs) >= 60
    assert {pair[:2] for pair in near_pairs(facts, 0.6, 5)} == pairs
