"""Films: scenes that follow one another, and timelines whose steps are known before the first frame.

A film is made in two stages. At load, the `planner` rehearses the script once and runs each `timeline` on a clock of
its own. That leaves a `plan`, which is plain data: the `schedule` for hosts, and a list of actions in time order. In
playback, the `director` gives the engine each action as an event, and `seeking` finds the few that a frame depends on.
A live edit plans again, but `reuse` lets it skip the scenes that cannot have changed.

A script with no scene and no timeline imports only `schedule`.
"""
