"""Audits and term plans. `counting` states the rules of a programme to the `solver`, for both.

For a plan, `problem` gathers the courses to choose from, `search` finds the best with `formulation` and `filling`,
`unmet` explains what is left, and `planner` puts the answer together.
"""
