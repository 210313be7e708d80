"""Models that rank the whole catalogue by themselves: the linear regressions and KGMRM."""
