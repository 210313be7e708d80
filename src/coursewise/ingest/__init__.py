"""From the files that people have to the checked tables."""

from coursewise.ingest.first import check_course, merge_enrolments, read, read_ids, read_pairs

__all__ = ["check_course", "merge_enrolments", "read", "read_ids", "read_pairs"]
