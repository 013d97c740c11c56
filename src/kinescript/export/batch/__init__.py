"""Renders a sketch once for each row of a table. Start reading at `rendering.render_each`."""
