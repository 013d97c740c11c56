"""What `--profile` says about compiled code."""

import kinescript as ks
from kinescript.profiling import profile

LIGHT = """let y = 50 + 9 * sin($TIME_SEC)
for i in 0..300 { draw::circle(i, y, 2) }
for i in 0..300 { draw::circle(y, i, 2) }
"""


def test_a_light_script_is_told_line_by_line_though_it_plays_as_one_piece():
    player = ks.compile(LIGHT).play(size=(64, 64))
    for _ in range(40):
        player.step()
        player.native.settle()
    whole = [verdict for verdict in player.native.verdicts() if verdict.is_native]
    apart = [verdict for verdict in profile(ks.compile(LIGHT), size=(64, 64), duration=1).verdicts if verdict.is_native]
    assert [str(verdict.loop) for verdict in whole] == ["<script>:1:1"]
    assert [str(verdict.loop) for verdict in apart] == ["<script>:2:1", "<script>:3:1"]
