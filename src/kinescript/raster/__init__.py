"""From a display list to pixels. `renderer.Renderer` is the way in."""
