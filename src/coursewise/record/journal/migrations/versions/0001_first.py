"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    state = op.create_table(
        "coursewise_state",
        sa.Column("salt", sa.Text, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(state, [{"salt": secrets.token_hex(16), "revision": 0}])
    op.create_table(
        "coursewise_events",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("learner_id", sa.Text, nullable=False),
        sa.Column("event_id", sa.Text, nullable=False),
        sa.Column("course_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("rating", sa.Double),
        sa.Column("happened", sa.Double, nullable=False),
        sa.Column("received", sa.Double, nullable=False),
        sa.UniqueConstraint("learner_id", "event_id", name="coursewise_events_once"),
    )
    op.create_table(
        "coursewise_courses",
        sa.Column("course_id", sa.Text, primary_key=True),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("first_revision", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "coursewise_erasures",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    )
