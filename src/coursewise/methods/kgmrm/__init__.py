"""KGMRM: a recommender trained together with a knowledge graph, after MKR (Wang et al., WWW 2019).

`model` is all that serving needs. `training` fits it from `examples`, `network` and `layers`.
"""
