"""Fit and rank on a Dask cluster, over a folder of Parquet files that every worker can read.

The workers run the functions of a local fit on shards of the learners. The client holds the catalogue, the
course-by-course sums and a bounded sample of learners, and never the log.
"""

from coursewise.cluster.fitting import fit_on_cluster
from coursewise.cluster.ranking import recommend_on_cluster

__all__ = ["fit_on_cluster", "recommend_on_cluster"]
