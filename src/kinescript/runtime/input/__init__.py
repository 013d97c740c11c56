"""Input: events, their recordings, and their delivery. An event is timed data, so input replays exactly."""
