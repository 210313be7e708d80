"""Learning paths, the fewest courses that lead to a goal; and in `programmes`, audits and term plans."""
