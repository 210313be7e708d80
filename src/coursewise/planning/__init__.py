"""Learning paths: the fewest courses that lead to a goal, in stages."""
