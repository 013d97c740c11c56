import pytest

import kinescript as ks


@pytest.fixture
def play(tmp_path):
    """Saves some markup as `a.svg`, 100 pixels square, and plays a script beside it on a canvas of that size."""

    def start(content, script='draw svg("a.svg")', attributes='viewBox="0 0 100 100"', **options):
        if content is not None:
            markup = f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{content}</svg>'
            (tmp_path / "a.svg").write_text(markup, "utf-8")
        return ks.compile(script, tmp_path).play(**{"size": (100, 100), **options})

    return start


@pytest.fixture
def draw(play):
    return lambda *arguments, **options: play(*arguments, **options).step().pixels[:, :, :3].astype(int)
