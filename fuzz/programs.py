"""Plays generated programs in the baseline tier and in the JIT, which must agree bit for bit.

python fuzz/programs.py [--seconds 60] [--seed 1]

The programs come from the grammars in tests/*_programs.py.
"""

import itertools
from functools import partial

from harness import Campaign

import kinescript as ks

from generated_programs import EVENTS, program  # isort: skip (`harness` puts tests/ on the path)
from mixed_programs import program as mixed_program  # isort: skip
from tiers import compare_tiers  # isort: skip

if __name__ == "__main__":
    campaign = Campaign(__doc__)
    for seed in itertools.count(campaign.options.seed * 1_000_000):
        for text in (program(seed), mixed_program(seed)):
            campaign.attempt(text, partial(compare_tiers, frames=7, events=EVENTS, limits=ks.Limits(steps=100_000)))
