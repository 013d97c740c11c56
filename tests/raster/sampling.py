"""Seeded examples for tests that compare with another rasteriser.

Hypothesis mixes literals from whichever modules are loaded into its examples, so they change with every edit and with
the order of the tests. That suits an exact property, but two rasterisers agree only within a bound that rare shapes
exceed (see "Accuracy" in docs/rendering.md). A sampler here is a function of a `Random`, and nothing else.
"""

from random import Random


def examples(*samplers, count=60):
    """Run a test on `count` draws of its arguments, seeded by its name."""

    def decorate(test):
        def run():
            random = Random(test.__name__)
            for _ in range(count):
                arguments = [sample(random) for sample in samplers]
                try:
                    test(*arguments)
                except AssertionError as error:
                    error.add_note(f"{test.__name__}{tuple(arguments)}")
                    raise

        return run

    return decorate


def between(low, high):
    """Numbers in steps of a hundredth, which float32 can tell apart."""
    return lambda random: random.randint(round(low * 100), round(high * 100)) / 100


def among(*values):
    return lambda random: random.choice(values)


def either(*samplers):
    return lambda random: random.choice(samplers)(random)


def tuples(*samplers):
    return lambda random: tuple(sample(random) for sample in samplers)


def lists(sample, shortest, longest):
    return lambda random: [sample(random) for _ in range(random.randint(shortest, longest))]
