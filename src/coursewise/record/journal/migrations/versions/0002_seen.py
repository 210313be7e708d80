"""An event records the export's row that it met, and spells its ids as the reader does."""

import sqlalchemy as sa
from alembic import op

from coursewise.data.ids import clean_id

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("coursewise_events", sa.Column("seen", sa.Text))
    events = sa.table("coursewise_events", sa.column("learner_id"), sa.column("event_id"))
    connection = op.get_bind()
    for typed in connection.scalars(sa.select(events.c.learner_id).distinct()).all():
        if (learner := clean_id(typed)) != typed:
            # An event that was sent under both spellings counts once.
            both = sa.select(events.c.event_id).filter_by(learner_id=learner)
            op.execute(sa.delete(events).filter_by(learner_id=typed).where(events.c.event_id.in_(both)))
            op.execute(sa.update(events).filter_by(learner_id=typed).values(learner_id=learner))
