"""The tables as they are today. Any change needs a new file in `migrations/versions`."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, MetaData, Table, Text, UniqueConstraint

metadata = MetaData()

# One row. Every write updates it first, so writes commit in the order of their numbers on either database.
state = Table(
    "coursewise_state",
    metadata,
    Column("salt", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # rises with each changed course and each erasure
)
events = Table(
    "coursewise_events",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("learner_id", Text, nullable=False),
    Column("event_id", Text, nullable=False),
    Column("course_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("rating", Double),
    Column("happened", Double, nullable=False),
    Column("received", Double, nullable=False),
    Column("seen", Text),  # the export's row when the event arrived; null for events of version 1
    UniqueConstraint("learner_id", "event_id", name="coursewise_events_once"),
)
courses = Table(
    "coursewise_courses",
    metadata,
    Column("course_id", Text, primary_key=True),
    Column("fields", JSON, nullable=False),
    Column("first_revision", BigInteger, nullable=False),  # so that every worker adds courses in one order
)
erasures = Table(
    "coursewise_erasures",
    metadata,
    Column("digest", Text, primary_key=True),  # of the salt and the learner's id
    Column("revision", BigInteger, nullable=False, index=True),
)
