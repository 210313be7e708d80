"""The one path from histories to ranked lists: eligible courses, candidates, ranker, boost and diversity."""
