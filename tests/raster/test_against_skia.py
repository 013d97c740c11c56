"""Every shape agrees with Skia, drawn eight times as fine and averaged."""

import math

import numpy as np
import pytest
from raster.sampling import among, between, either, examples, lists, tuples
from raster.scenes import HEIGHT, WIDTH, Scene

from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path
from kinescript.scene import commands

skia = pytest.importorskip("skia")

FINE = 8
CAPS = {0: skia.Paint.kButt_Cap, commands.ROUND_CAP: skia.Paint.kRound_Cap, commands.SQUARE_CAP: skia.Paint.kSquare_Cap}
JOINS = {
    0: skia.Paint.kBevel_Join,
    commands.ROUND_JOIN: skia.Paint.kRound_Join,
    commands.MITER_JOIN: skia.Paint.kMiter_Join,
}

xs, ys, angles, widths = between(-20, WIDTH + 20), between(-20, HEIGHT + 20), between(-7, 7), between(0.2, 12)
points = tuples(xs, ys)
scales = either(between(0.5, 2), between(-2, -0.5))
transforms = either(among((0, 1, 1)), tuples(angles, among(1.5), among(1.5)), tuples(angles, scales, scales))
caps, joins = among(*CAPS), among(*JOINS)


def start(transform):
    """A scene and a Skia matrix that scale and turn about the centre."""
    angle, scale_x, scale_y = transform
    scene = (
        Scene()
        .add(commands.TRANSLATE, WIDTH / 2, HEIGHT / 2)
        .add(commands.SCALE, scale_x, scale_y)
        .add(commands.ROTATE, angle)
    )
    matrix = skia.Matrix.Translate(WIDTH / 2, HEIGHT / 2).preScale(scale_x, scale_y).preRotate(math.degrees(angle))
    return scene.add(commands.TRANSLATE, -WIDTH / 2, -HEIGHT / 2), matrix.preTranslate(-WIDTH / 2, -HEIGHT / 2)


def pen(width, cap=0, join=commands.MITER_JOIN):
    paint = skia.Paint(AntiAlias=True, Color=skia.ColorWHITE)
    if width:
        paint.setStyle(skia.Paint.kStroke_Style)
        paint.setStrokeWidth(width)
        paint.setStrokeCap(CAPS[cap])
        paint.setStrokeJoin(JOINS[join])
        paint.setStrokeMiter(10)
    return paint


def oracle(matrix, path, paint):
    """Premultiplied RGBA, from 0 to 1."""
    fine = np.zeros((HEIGHT * FINE, WIDTH * FINE, 4), np.uint8)
    with skia.Surface(fine, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType) as canvas:
        canvas.scale(FINE, FINE)
        canvas.concat(matrix)
        canvas.drawPath(path, paint)
    return fine.reshape(HEIGHT, FINE, -1).sum(1, np.uint16).reshape(HEIGHT, WIDTH, FINE, 4).sum(2) / (255 * FINE**2)


def check(scene, matrix, path, paint, worst=0.2, outliers=0):
    ours, theirs = scene.ink(), oracle(matrix, path, paint)[:, :, 3]
    error = np.abs(ours - theirs)
    edge = np.count_nonzero((theirs > 0) & (theirs < 1))
    assert np.count_nonzero(error > worst) <= outliers
    assert error.sum() <= 0.05 * edge + 1
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.03, abs=1)


def turned(path, angle, x, y):
    path.transform(skia.Matrix.RotateDeg(math.degrees(angle), (x, y)))
    return path


def polyline(corners, closed):
    return skia.Path.Polygon([skia.Point(*corner) for corner in corners], closed)


@examples(transforms, xs, ys, between(0.1, 60), either(among(0), widths))
def test_circles(transform, x, y, radius, width):
    if width >= 2 * radius:
        return
    scene, matrix = start(transform)
    check(scene.add(commands.CIRCLE, x, y, radius, width=width), matrix, skia.Path.Circle(x, y, radius), pen(width))


@examples(transforms, xs, ys, between(0.1, 60), between(0.1, 60), angles, either(among(0), widths))
def test_ellipses(transform, x, y, rx, ry, angle, width):
    if width >= min(rx, ry):
        return
    scene, matrix = start(transform)
    path = turned(skia.Path.Oval((x - rx, y - ry, 2 * rx, 2 * ry)), angle, x, y)
    check(scene.add(commands.ELLIPSE, x, y, rx, ry, angle, width=width), matrix, path, pen(width), outliers=2)


@examples(
    transforms,
    xs,
    ys,
    between(-80, 80),
    between(-80, 80),
    between(-20, 30),
    either(among(0), angles),
    either(among(0), widths),
)
def test_rects(transform, x, y, w, h, radius, angle, width):
    if not (w and h):
        return
    scene, matrix = start(transform)
    corner = min(max(radius, 0), abs(w) / 2, abs(h) / 2)
    path = skia.Path().addRoundRect(skia.Rect.MakeXYWH(x, y, w, h).makeSorted(), corner, corner)
    scene.add(commands.RECT, x, y, w, h, radius, angle, width=width)
    check(scene, matrix, turned(path, angle, x + w / 2, y + h / 2), pen(width), outliers=2)


@examples(transforms, points, points, widths, caps)
def test_lines(transform, a, b, width, cap):
    scene, matrix = start(transform)
    paint = pen(width, cap)
    paint.setAntiAlias(False)  # Skia's smoothing adds 3.5% to the area of a thin line, and plain samples add nothing.
    check(scene.add(commands.LINE, *a, *b, width=width, flags=cap), matrix, polyline([a, b], False), paint)


@examples(transforms, xs, ys, between(7, 60), angles, between(-6.2, 6.2), widths, caps)
def test_arcs(transform, x, y, radius, first, sweep, width, cap):
    if abs(sweep) <= 0.01:
        return
    scene, matrix = start(transform)
    path = skia.Path().addArc(
        (x - radius, y - radius, 2 * radius, 2 * radius), math.degrees(first), math.degrees(sweep)
    )
    scene.add(commands.ARC, x, y, radius, first, sweep, width=width, flags=cap)
    check(scene, matrix, path, pen(width, cap), worst=0.3, outliers=2)


@examples(transforms, lists(points, 3, 12), among(False, True))
def test_polygons(transform, corners, even_odd):
    scene, matrix = start(transform)
    path = polyline(corners, True)
    path.setFillType(skia.PathFillType.kEvenOdd if even_odd else skia.PathFillType.kWinding)
    scene.add(commands.POLYGON, 0, 0, 1, numbers=corners, flags=commands.CLOSED | commands.EVEN_ODD * even_odd)
    check(scene, matrix, path, pen(0), worst=0.3, outliers=len(corners))


@examples(transforms, lists(points, 2, 7), between(1, 12), caps, joins, among(False, True))
def test_polylines(transform, corners, width, cap, join, closed):
    scene, matrix = start(transform)
    scene.add(commands.POLYGON, 0, 0, 1, numbers=corners, width=width, flags=cap | join | commands.CLOSED * closed)
    check(scene, matrix, polyline(corners, closed), pen(width, cap, join), worst=0.45, outliers=len(corners))


@pytest.mark.parametrize(
    "step", [[(47, 29), (100, 110)], [(43, 34), (100, -40)], [(45, 35), (50, 110)], [(50, 33), (50, 110)]]
)
@pytest.mark.parametrize("way", [1, -1])
def test_a_wide_mitred_line_has_no_notch_beside_a_short_step(step, way):
    corners = [(-60, 20), (-20, 35), (50, 35), *step, (200, 200)][::way]
    scene = Scene().add(commands.POLYGON, 0, 0, 1, numbers=corners, width=24, flags=commands.MITER_JOIN)
    check(scene, skia.Matrix(), polyline(corners, False), pen(24), worst=0.5)


@pytest.mark.parametrize("last", np.linspace(0.3, 0.9, 13).tolist())
def test_a_wide_trimmed_curve_ends_square_to_itself(last):
    controls = [(15, 65), (15, 10), (85, 10), (85, 65)]
    part = skia.Path()
    measure = skia.PathMeasure(skia.Path().moveTo(controls[0]).cubicTo(*controls[1:]), False, 100)
    measure.getSegment(0, last * measure.getLength(), part, True)
    scene = Scene().add(commands.BEZIER, 0, 0, last, numbers=controls, width=24)
    check(scene, skia.Matrix(), part, pen(24), worst=0.4)


def curved(controls):
    """A closed path of a cubic and a line, for both sides."""
    ours = Path(np.array([MOVE, CUBIC_TO, LINE_TO, CLOSE], np.uint8), np.array(controls, np.float64))
    return ours, skia.Path().moveTo(controls[0]).cubicTo(*controls[1:4]).lineTo(controls[4]).close()


@examples(transforms, lists(points, 5, 5))
def test_filled_paths(transform, controls):
    scene, matrix = start(transform)
    ours, theirs = curved(controls)
    check(scene.add(commands.PATH, 0, 0, 1, resource=ours), matrix, theirs, pen(0), worst=0.3, outliers=3)


@examples(
    transforms,
    lists(points, 4, 4),
    between(1, 8),
    caps,
    between(0, 0.4),
    between(0.6, 1),
)
def test_trimmed_beziers(transform, controls, width, cap, first, last):
    scene, matrix = start(transform)
    path = skia.Path().moveTo(controls[0]).cubicTo(*controls[1:])
    # Skia leaves a hole in a curve that turns more tightly than half its width, but not in a chain of chords.
    measure = skia.PathMeasure(path, False, 100)
    corners = [measure.getPosTan(along * measure.getLength())[0] for along in np.linspace(first, last, 400)]
    part = skia.Path().addPoly(corners, False)
    scene.add(commands.BEZIER, 0, first, last, numbers=controls, width=width, flags=cap)
    check(scene, matrix, part, pen(width, cap, commands.ROUND_JOIN), worst=0.45, outliers=4)


@examples(
    lists(points, 3, 4),
    between(1, 6),
    caps,
    between(2, 20),
    between(8, 20),
    between(-30, 30),
    among(False, True),
)
def test_dashes(corners, width, cap, on, off, offset, closed):
    scene = Scene().add(commands.DASH, offset, numbers=[on, off])
    scene.add(
        commands.POLYGON, 0, 0, 1, numbers=corners, width=width, flags=commands.DASHED | cap | commands.CLOSED * closed
    )
    paint = pen(width, cap, 0)
    paint.setPathEffect(skia.DashPathEffect.Make([on, off], offset))
    check(scene, skia.Matrix(), polyline(corners, closed), paint, worst=0.45, outliers=4)


colors = tuples(*[between(0, 1)] * 4)
PREMULTIPLIED = int(skia.GradientShader.kInterpolateColorsInPremul_Flag)


@examples(transforms, points, points, among(False, True), lists(colors, 2, 5))
def test_gradients(transform, a, b, radial, stops):
    if math.dist(a, b) <= 30:
        return
    scene, matrix = start(transform)
    offsets = np.linspace(0.1, 0.9, len(stops)).tolist()
    numbers, paint = [[offset, *color] for offset, color in zip(offsets, stops, strict=True)], pen(0)
    theirs = [skia.Color4f(*color).toColor() for color in stops]
    if radial:
        scene.add(commands.RADIAL_GRADIENT, *a, math.dist(a, b), numbers=numbers)
        paint.setShader(skia.GradientShader.MakeRadial(a, math.dist(a, b), theirs, offsets, flags=PREMULTIPLIED))
    else:
        scene.add(commands.LINEAR_GRADIENT, *a, *b, numbers=numbers)
        paint.setShader(skia.GradientShader.MakeLinear([a, b], theirs, offsets, flags=PREMULTIPLIED))
    ours = scene.add(commands.RECT, -500, -500, 1000, 1000, 0, 0.3, flags=commands.HAS_GRADIENT).pixels() / 255
    ours[:, :, :3] *= ours[:, :, 3:]
    error = np.abs(ours - oracle(matrix, skia.Path.Circle(0, 0, 1000), paint))
    assert error.mean() < 0.004
    assert error.max() < 0.08


matrices = tuples(between(0.6, 1.5), between(-0.5, 0.5), between(-0.5, 0.5), between(0.6, 1.5), *[between(-9, 9)] * 2)


def skia_matrix(a, b, c, d, e, f):
    return skia.Matrix.MakeAll(a, c, e, b, d, f, 0, 0, 1)


@examples(transforms, matrices, either(among(0), between(1, 8)), count=20)
def test_a_matrix_composes_with_other_transforms(transform, own, width):
    scene, matrix = start(transform)
    scene.add(commands.MATRIX, *own).add(commands.CIRCLE, 45, 35, 20, width=width)
    check(scene, matrix.preConcat(skia_matrix(*own)), skia.Path.Circle(45, 35, 20), pen(width), outliers=2)


@examples(transforms, lists(points, 5, 5), among(False, True), count=30)
def test_path_clips(transform, controls, even_odd):
    scene, matrix = start(transform)
    ours, theirs = curved(controls)
    theirs.setFillType(skia.PathFillType.kEvenOdd if even_odd else skia.PathFillType.kWinding)
    scene.add(commands.CLIP_PATH, resource=ours, flags=commands.EVEN_ODD * even_odd)
    check(scene.add(commands.BACKGROUND).add(commands.END), matrix, theirs, pen(0), worst=0.3, outliers=3)


@examples(transforms, matrices, among(*commands.Spread), among(False, True), between(-15, 15), between(0, 8), count=30)
def test_gradients_with_a_matrix_a_spread_and_a_focus(transform, own, spread, radial, focus, focus_radius):
    scene, matrix = start(transform)
    stops = [(1, 0, 0, 1), (0, 0.5, 1, 0.4), (1, 0, 0, 1)]  # The ends match, so a repeat has no hard edge.
    offsets, theirs, paint = [0, 0.4, 1], [skia.Color4f(*color).toColor() for color in stops], pen(0)
    mode = [skia.TileMode.kClamp, skia.TileMode.kRepeat, skia.TileMode.kMirror][spread]
    shared = theirs, offsets, mode, PREMULTIPLIED, skia_matrix(*own)
    modifier = {"numbers": np.column_stack([offsets, stops]), "flags": commands.HAS_MATRIX, "option": spread}
    scene.add(commands.GRADIENT_MATRIX, *own)
    if radial:
        scene.add(commands.RADIAL_GRADIENT, 50, 40, 45, focus, 5, focus_radius, **modifier)
        paint.setShader(skia.GradientShader.MakeTwoPointConical((50 + focus, 45), focus_radius, (50, 40), 45, *shared))
    else:
        scene.add(commands.LINEAR_GRADIENT, 30, 20, 60, 45, **modifier)
        paint.setShader(skia.GradientShader.MakeLinear([(30, 20), (60, 45)], *shared))
    ours = scene.add(commands.RECT, -500, -500, 1000, 1000, 0, 0.3, flags=commands.HAS_GRADIENT).pixels() / 255
    ours[:, :, :3] *= ours[:, :, 3:]
    error = np.abs(ours - oracle(matrix, skia.Path.Circle(0, 0, 1000), paint))
    assert error.mean() < 0.006
    assert error.max() < 0.12
