"""Bradley-Terry fits with intervals, timed beside arena-rank and evalica."""
