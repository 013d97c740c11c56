"""A compile that reuses earlier work must give exactly what a cold one gives."""

import re
from random import Random

import generated_films
import pytest

import kinescript as ks
from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.compiler import review
from kinescript.compiler.emit.reuse import RECENT_UNITS
from kinescript.runtime.program import CLOSURES, FUNCTION_NAMES, LISTING, Site
from kinescript.runtime.values.model import Signature
from kinescript.syntax import tree
from kinescript.syntax.incremental import RECENT_SEGMENTS, Lease
from kinescript.syntax.parser import parse

CACHES = [RECENT_UNITS, RECENT_SEGMENTS]
USERS = """import "std/theme" as theme
let gap = 2
let gaps = [gap, 3]
param wide = 4
prop kept = [1, 2]
dynamic let tone = 1
state seen = [0, 0]
let scale = $TIME_SEC + 1
fn first(items) { return items[0] }
fn twice(f) { f() f() }
fn boxed(d) { return inset(1, d) }
fn count(n) { return n < 1 ? 0 : 1 + count(n - 1) }
fn touch() { return 1 }
drawable dot(r) { draw::circle(r * gap, wide, gaps[1], color: theme::ink()) }
fn picture() {
    let own = [1, 2]
    own[0] = first(own) + scale + tone + count(2)
    kept = array::push(kept, touch())
    next seen[0] = abs(own[0])
    twice { draw dot(own[0]) }
    draw boxed { draw fill(red) }
    show([array::map(own, sqrt), length(kept)])
}
picture()
show(sqrt == (() => sqrt)())
"""
CHANGES_OUTSIDE_A_USER = [
    ("gap = 2", "gap = 2.5"),
    ("gap = 2", 'gap = "no"'),
    ("let gap ", "param gap "),
    ("wide = 4", "wide = 4.5"),
    ("$TIME_SEC + 1", "1"),
    ("$TIME_SEC + 1", "$FRAME_INDEX"),
    ("return items[0]", "items[0] = 5 return items[0]"),
    ("first(items)", "first(items, more: 1)"),
    ("first(items)", "first(items, more)"),
    ("f() f()", "draw f"),
    ("twice(f) { f() f() }", "twice(f: 1) { }"),
    ("inset(1, d)", "d()"),
    ("count(n - 1)", "n"),
    ("return 1 }", "kept[0] = 9 return random() }"),
    ("fn touch", "fn abs(x) { return 7 }\nfn touch"),
    ("picture()\nshow", "fn length(x) { return 7 }\npicture()\nshow"),
    ("picture()\nshow", "let abs = $TIME_SEC\npicture()\nshow"),
    ("picture()\nshow", "scale = 3\nfirst = first\npicture()\nshow"),
    ("picture()\nshow", "picture()\nafter(0.01) { animate(1) { next seen[1] = 1 } }\nshow"),
    ("picture()\nshow", "timeline { picture() }\nshow"),
    ("picture()\nshow", "picture()\nfn next() { }\nshow"),
    ("dynamic let", "dynamic let more = 2\ndynamic let"),
    ("state seen", "let seen"),
    ("state seen", "/* \nstate seen"),
]
STATEMENTS = ["let ink = red", "fn random(x: 1) { return 0.5 }", "show(random())", "state level = 2", "draw fill(red)"]


DAMAGE = ["", "\n", "\nelse ", "\nstep ", " drawable\n", "\nlet next = 1\n", '"', "(", ")", "}", "]", "+\n", "//"]


def edited(random, text):
    lines, numbers = text.split("\n"), list(re.finditer(r"(?<![\w.#])\d+", text))
    here, there, number = random.randrange(len(lines)), random.randrange(len(lines)), random.choice(numbers)
    match random.randrange(7):
        case 0 | 1 | 2:
            return text[: number.start()] + random.choice(["1", "2", "10"]) + text[number.end() :]
        case 3:
            lines.insert(here, random.choice(["", "// A remark.", *STATEMENTS]))
        case 4:
            lines.insert(there, lines.pop(here))
        case 5:
            lines.insert(there, lines[here])
        case 6:
            lines[here] = lines[here][: random.randrange(len(lines[here]) + 1)]
    return "\n".join(lines)


def placed(thing, source):
    """Describe something that may hold spans, which must be in the current text."""
    if isinstance(thing, Span):
        assert thing.source is source or thing.source.is_kit
        return thing.source.name, thing.start, thing.end
    if isinstance(thing, Site):
        return placed((thing.span, thing.builtin, list(thing.arguments.items()), thing.key), source)
    return [placed(part, source) for part in thing] if isinstance(thing, tuple | list) else thing


def outcome(text):
    found = [[str(each) for each in reports] for reports in review(Source(text))]
    try:
        sketch = ks.compile(text)
        program, support = sketch.program, sketch.program.support
        parts = [
            [
                *program.sites,
                *program.keyed_sites,
                *program.definitions,
                *program.event_blocks,
            ],
            [each for each in support.items() if isinstance(each[1], Site | Signature | Span)],
            [(name, region.lines, region.inputs, region.span) for name, region in program.regions.items()],
            program.film and [program.film.top, *program.film.scenes.items()],
        ]
        found += [support[LISTING].lines, support[FUNCTION_NAMES], program.traits]
        found.append({name: each._replace(span=each.span.text) for name, each in support[CLOSURES].items()})
        found.append(placed(parts, sketch.source))
        player = sketch.play(pixels=False, native=False)
        found.append([placed(beat[:7], sketch.source) for beat in player.schedule])
        for frame in map(player.seek, (0, 2, 25)):
            found += [frame.display_list.commands.tobytes(), frame.shown, player.steps_taken]
        found.append([str(warning) for warning in player.host.warnings])
    except ScriptError as error:
        found.append(str(error))
    return found


def cold_outcome(text):
    for cache in CACHES:
        cache.clear()
    return outcome(text)


@pytest.fixture(scope="module")
def unchanged():
    found = cold_outcome(USERS)
    assert not isinstance(found[-1], str)
    return found


@pytest.mark.parametrize(("old", "new"), CHANGES_OUTSIDE_A_USER)
def test_a_function_follows_a_change_in_what_it_uses(old, new, unchanged):
    text = USERS.replace(old, new)
    assert text != USERS
    cold = cold_outcome(text)
    assert outcome(USERS) == unchanged
    for cache in CACHES:
        cache.clear()
    ks.compile(USERS)
    assert outcome(text) == cold


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_compile_as_if_from_cold(seed):
    random = Random(seed)
    text = [generated_films.film(generated_films.scenes(seed)[:2]), USERS][seed % 2]
    texts, outcomes = [text], [outcome(text)]
    for _ in range(6):
        texts.append(edited(random, text))
        outcomes.append(outcome(texts[-1]))
        text = text if outcomes[-1][0] else texts[-1]
    for text, found in zip(texts, outcomes, strict=True):
        assert found == cold_outcome(text), text


@pytest.mark.parametrize("seed", range(3))
def test_segments_parse_as_the_whole_text_does(seed):
    random = Random(seed)
    RECENT_SEGMENTS.clear()
    for _ in range(25):
        text = edited(random, USERS)
        here = random.randrange(len(text))
        source, lease = Source(text[:here] + random.choice(DAMAGE) + text[here:]), Lease()
        assert shape_of(lease.parse(source, ())) == shape_of(parse(source)), source.text
        lease.release()


def shape_of(script):
    return [(type(node), node.span) for node in tree.walk(script.body)], [str(error) for error in script.errors]


def test_an_edit_emits_only_the_function_that_it_touches():
    before = ks.compile(USERS).program.support[LISTING].lines
    after = ks.compile("// Moved.\n" + USERS.replace("return 1 }", "return 2 }")).program.support[LISTING].lines
    kept = {id(line) for line in before}
    new_functions = [line[1] for line in after if id(line) not in kept and line[1].startswith("def f_")]
    assert len(new_functions) == 2  # The other is the wrapper of `sqrt`, which belongs to the program.
