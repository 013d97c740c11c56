"""Times typesetting new formulas, and drawing known ones beside their outlines. Run: python benchmarks/formulas.py"""

import statistics
import time

from measuring import at_most, figure, print_header, print_row

import kinescript as ks

FORMULAS = {
    "Euler's identity": r"e^{i\pi} + # = 0",
    "the quadratic formula": r"x = \frac{-b \pm \sqrt{b^2 - #ac}}{2a}",
    "a Gaussian integral": r"\int_{-\infty}^{\infty} e^{-#x^2}\,dx = \sqrt{\pi}",
    "a rotation matrix": r"#\begin{pmatrix} \cos t & -\sin t \\ \sin t & \cos t \end{pmatrix}",
    "a reaction": r"\ce{#H2 + O2 -> 2H2O}",
}
"""A number takes the place of each `#`, to make a formula that no cache has seen."""
COPIES, FRAMES = 20, 200


def cpu_ms(work) -> float:
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1e3


def first_frame(tex: str) -> float:
    return cpu_ms(ks.compile(f'draw formula(r"{tex}")').play(pixels=False, native=False).step)


def later_frames(declaration: str, drawing: str) -> float:
    """Return the median time of a frame of moving copies, pixels included."""
    place = "transform::translate(40 + i % 4 * 450 + 20 * sin($TIME_SEC), 100 + floor(i / 4) * 190)"
    source = f"{declaration}\nfor i in 0..{COPIES} {{ transform::push()\n{place}\n{drawing}\ntransform::pop() }}"
    player = ks.compile(source).play(size=(1920, 1080))
    for _ in range(30):
        player.step().pixels  # noqa: B018
    player.jit.wait()
    return statistics.median(cpu_ms(lambda: player.step().pixels) for _ in range(FRAMES))


if __name__ == "__main__":
    print(f"The first formula in a process takes {first_frame('x'):.0f} ms.\n")
    print_header("formula", "new (ms)", f"{COPIES} known (ms)", "as paths (ms)", "ratio")
    for name, pattern in FORMULAS.items():
        new = statistics.median(first_frame(pattern.replace("#", str(number))) for number in range(1, 40))
        tex = pattern.replace("#", "4")
        known = later_frames("", f'draw formula(r"{tex}")')
        paths = later_frames(f'let outline = path::formula(r"{tex}")', "draw::path(outline)")
        print_row(name, at_most(new, 15, ""), figure(known), figure(paths), at_most(known / paths, 1))
