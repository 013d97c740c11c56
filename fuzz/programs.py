"""Plays programs from the grammar in tests/generated_programs.py in both tiers, which must agree bit for bit.

python fuzz/programs.py [--seconds 60] [--seed 1]
"""

import itertools

from harness import Campaign

import kinescript as ks

from generated_programs import program  # isort: skip (`harness` puts tests/ on the path)
from tiers import compare_tiers  # isort: skip

if __name__ == "__main__":
    campaign = Campaign(__doc__)
    for seed in itertools.count(campaign.options.seed * 1_000_000):
        campaign.attempt(program(seed), lambda text: compare_tiers(text, frames=4, limits=ks.Limits(steps=100_000)))
