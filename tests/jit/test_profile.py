"""What `--profile` says about compiled code."""

import kinescript as ks
from kinescript.playback.profiling import profile

LIGHT = """let y = 50 + 9 * sin($TIME_SEC)
for i in 0..300 { draw::circle(i, y, 2) }
for i in 0..300 { draw::circle(y, i, 2) }
"""


def test_a_light_script_is_told_line_by_line_though_it_plays_as_one_piece():
    player = ks.compile(LIGHT).play(size=(64, 64))
    for _ in range(40):
        player.step()
        player.jit.wait()
    whole = [report for report in player.jit.reports() if report.is_native]
    apart = [report for report in profile(ks.compile(LIGHT), size=(64, 64), duration=1).reports if report.is_native]
    assert [str(report.span) for report in whole] == ["<script>:1:1"]
    assert [str(report.span) for report in apart] == ["<script>:2:1", "<script>:3:1"]
