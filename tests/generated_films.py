"""Writes random films that mix every kind of step with pictures that do and do not keep history."""

from random import Random

CURVES = ["0.3", "spring(0.2)", "ease::linear(0.25)", "delayed(0.1, ease::out(0.2))", "t => min(4 * t, 1)"]
TRANSITIONS = ["0.2", "transition::slide(#left, 0.3)", "transition::wipe(#top, 0.25)", "transition::cut()"]
STILL_PICTURES = [
    "draw::circle(20 + 9 * random(), 20 + oscillator::sin(), 3)",
    "draw::rect(2 * $FRAME_INDEX, 30, 4, $DURATION)",
    "during(0.15, 0.5, (t, left) => { draw::rect(30 * t, 5, 3, 30 * left) })",
    "state first = random(30)  draw::circle(first, 9 * elapsedSeconds(), 2)",
    "if $TIME_MS % 400 < 200 { draw::rect(8 * n, 22, 5, 5) }",
    'draw::text(["ab", "ba c"][n % 2], 2, 30, 12)',
]
HISTORIES = [
    "state ticks = 0.0  tick(dt => { next ticks += 9 * dt + x / 9 })  draw::circle(ticks % 60, 8, 3)",
    "draw::circle(follow(x + 5 * n, spring(0.2)), 25, 3)",
    "state on = false  every(0.25) { animate(0.2) { next on = random() < 0.5 } }  draw::rect(on ? 40 : 9, 9, 4, 4)",
    "if $TIME_SEC > 0.22 { state late = $TIME_SEC  draw::circle(40 * late, 50 * elapsedSeconds(), 3) }",
    "after(0.15) { next total += 1 }",
]


def steps(random, count, places):
    """Each `start` block gets a place of its own, so that no step meets a write from its future."""
    written, visible = [], False
    for index in range(count):
        curve, transition = random.choice(CURVES), random.choice(TRANSITIONS)
        written += random.choice(
            [
                [f"wait({random.choice([0.07, 0.1, 0.23])})"],
                [f"play({curve}) {{ next x = {random.uniform(0, 30):.2f} }}"],
                [f"play({curve}) {{ next n = (n + 1) % 3  next level += 2.5 }}"],
                [f"next x = {random.randrange(30)}", "wait(0.1)"],
                [f"start {{ wait(0.05)  play({curve}) {{ next bars[{index}] = random(30) }} }}"],
                [f"start {{ play({curve}) {{ next lit[{index}] = true }} }}"],
                [f'add("dot", {transition}) {{ state r = x  draw::circle(r, 9 * elapsedSeconds(), 4) }}'],
                [f'{"remove" if visible else "add"}("{places}", {transition})'],
            ]
        )
        visible ^= f'"{places}"' in written[-1]
    return "  ".join([*written, "wait(0.1)"])


def scene(random, name):
    pictures = random.sample(STILL_PICTURES, 2) + random.sample(HISTORIES, random.random() < 0.4)
    enter = random.choice(["", f", enter: {random.choice(TRANSITIONS)}"])
    duration = random.choice(["", "", ", duration: 0.65"])
    return f"""
scene("{name}"{duration}{enter}) {{
    state x = 4.0
    state n = 0
    state bars = [1.0, 1.0, 1.0, 1.0, 1.0]
    state lit = [false, false, false, false, false]
    draw at(x, level % 20, 9 + 6 * n, 8, centered(named("box", sized(4 + n, 6, fill(ink)))))
    for i, bar in bars {{ draw::rect(44 + 4 * i, lit[i] ? 9 : 0, 3, bar, color: lit[i] ? red : ink) }}
    {"  ".join(pictures)}
    timeline {{ {steps(random, random.randint(2, 5), "box")} }}
}}"""


def scenes(seed):
    random = Random(seed)
    return [scene(random, name) for name in "abc"]


def film(scenes, ink="navy"):
    top = f'canvas {{ width: 64, height: 36, fps: 20 }}\nlet ink = "{ink}"\nstate level = 0.0\nstate total = 0'
    return "\n".join([top, *scenes, "draw::rect(0, 34, 1 + level + 9 * total, 2)"])
