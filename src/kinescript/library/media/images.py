"""Images."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from weakref import WeakKeyDictionary

from kinescript.base.diagnostics import Fault
from kinescript.library.media.vectors import add_vector, fitted, names_svg, svg
from kinescript.library.parameters import Opacity
from kinescript.library.registry import REQUIRED, Role, builtin, memoised
from kinescript.media.svg.artwork import Artwork
from kinescript.runtime.host import Host
from kinescript.runtime.run import END_COMMAND, Run
from kinescript.runtime.values.model import WHITE, Identity, Size
from kinescript.scene import commands
from kinescript.scene.resources import Bitmap, ImageFile, VideoFrame

if TYPE_CHECKING:
    from kinescript.media.images.cache import ImageCache

Picture = Annotated[str | ImageFile | Artwork, "An image or SVG file, an `asset::bitmap` or an `asset::vector`."]
Fit = Annotated[
    Literal["stretch", "contain", "cover"], "Fill the bounds by distorting it, fit inside them, or crop to them."
]
Smooth = Annotated[bool, "Whether to blend its pixels when it is enlarged. Pixel art wants false."]

_caches: "WeakKeyDictionary[Host, ImageCache]" = WeakKeyDictionary()


def _file(run: Run, source: str | ImageFile, argument: str) -> ImageFile:
    return source if isinstance(source, ImageFile) else run.host.load(source, _open_image, argument=argument)


def _open_image(path: Path) -> ImageFile:
    from kinescript.media.images.cache import open_image

    return open_image(path)


@memoised()
def image_size(run: Run, source: str | ImageFile) -> tuple[float, float]:
    file = _file(run, source, "path")
    return float(file.width), float(file.height)


@memoised()
def sized_bitmap(run: Run, source: str | ImageFile, argument: str) -> tuple[Bitmap, int, int]:
    file, cache = _file(run, source, argument), _caches.get(run.host)
    if cache is None:
        from kinescript.media.images.cache import ImageCache

        cache = _caches[run.host] = ImageCache()
    try:
        return cache.show(file, run.executions), file.width, file.height
    except Fault as fault:
        fault.argument = argument
        raise


@memoised()
def data_bitmap(run: Run, source: str | ImageFile, argument: str) -> Bitmap:
    """A file's channels as they are stored, whatever colour space it names."""
    return sized_bitmap(run, replace(_file(run, source, argument), is_data=True), argument)[0]


def _add_image(
    run: Run,
    identity: int,
    picture: Bitmap | VideoFrame,
    box: tuple[float, float, float, float],
    opacity: float,
    smooth: bool,
) -> None:
    x, y, width, height = box
    run.recorder.add(
        commands.IMAGE, identity, x, y, width, height, color=WHITE, opacity=opacity,
        flags=0 if smooth else commands.PIXELATED, resource=run.recorder.keep(picture),
    )  # fmt: skip


def add_fitted(
    run: Run, identity: int, picture: Bitmap | VideoFrame, size: tuple[int, int], fit: str, smooth: bool
) -> None:
    """Record a picture of some size in pixels, centred in the bounds."""
    if fit == "cover":
        run.recorder.add(commands.CLIP, identity + 1, 0.0, 0.0, run.width, run.height)
    _add_image(run, identity, picture, fitted(run, fit, size[0], size[1]), 1.0, smooth)
    if fit == "cover":
        run.recorder.emit(END_COMMAND)


@builtin("image", role=Role.DRAWABLE)
def image(
    run: Run,
    identity: Identity,
    path: Picture,
    fit: Fit = "stretch",
    smooth: Smooth = True,
) -> Size | None:
    """A picture that fills the bounds, and measures as its size in pixels.

    It is turned upright as its EXIF data says, and converted to sRGB from the colour space that it names.

    Example:
        draw at(20, 20, 200, 120, image("photo.jpg", fit: "cover"))
    """
    if isinstance(path, Artwork) or (isinstance(path, str) and names_svg(path)):
        return svg(run, identity, path, fit)
    if run.measuring:
        return image_size(run, path)
    bitmap, wide, tall = sized_bitmap(run, path, "path")
    add_fitted(run, identity, bitmap, (wide, tall), fit, smooth)
    return None


@builtin("draw::image", role=Role.DRAWING)
def draw_image(
    run: Run,
    identity: Identity,
    asset: Picture,
    x: Annotated[float, "Its left edge."] = 0.0,
    y: Annotated[float, "Its top edge."] = 0.0,
    width: Annotated[float, "Its width; a negative one flips it."] = REQUIRED,
    height: Annotated[float, "Its height; a negative one flips it."] = REQUIRED,
    opacity: Opacity = 1.0,
    smooth: Smooth = True,
) -> None:
    """Draws a picture, stretched over a box.

    Example:
        draw::image("photo.jpg", x: 20, y: 20, width: 160, height: 120)
    """
    if isinstance(asset, Artwork) or (isinstance(asset, str) and names_svg(asset)):
        run.recorder.add(commands.GROUP, identity, opacity=opacity)
        add_vector(run, identity, asset, "asset", (x, y, width, height), run.foreground, None)
        run.recorder.emit(END_COMMAND)
    else:
        _add_image(run, identity, sized_bitmap(run, asset, "asset")[0], (x, y, width, height), opacity, smooth)


@builtin("asset::bitmap", constant=True)
@memoised()
def load_bitmap(run: Run, id: Annotated[str, "A PNG, JPEG, WebP, AVIF, GIF, BMP or TIFF file."]) -> ImageFile:
    """Loads a picture as a value, for `image` and `draw::image`.

    Example:
        let photo = asset::bitmap(id: "photo.jpg")
        draw::image(asset: photo, width: 160, height: 120)
    """
    return _file(run, id, "id")
