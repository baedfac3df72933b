"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Text, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("members", Column("name", Text, primary_key=True), Column("role", Text, nullable=False))
    op.create_table(
        "projects", Column("name", Text, primary_key=True), Column("head", BigInteger, nullable=False)
    )
    op.create_table(
        "invitations",
        Column("digest", Text, primary_key=True),
        Column("person", Text, ForeignKey("members.name"), nullable=False),
        Column("project", Text, nullable=False),
        Column("expires", Double, nullable=False),
    )
    op.create_table(
        "machines",
        Column("id", Text, primary_key=True),
        Column("person", Text, ForeignKey("members.name"), nullable=False),
        Column("project", Text, ForeignKey("projects.name"), nullable=False),
        Column("key", Text, nullable=False),
        Column("token", Text, nullable=False, unique=True),
        Column("former_token", Text, unique=True),
        Column("issued", Double, nullable=False),
        Column("seen", Double, nullable=False),
        Column("wrote", BigInteger, nullable=False),
        Column("is_revoked", Boolean, nullable=False),
    )
    op.create_table(
        "facts",
        Column("project", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("number", BigInteger, nullable=False),
        Column("person", Text, nullable=False),
        Column("machine", Text, nullable=False),
        Column("audience", Text, nullable=False),
        Column("task", Text),
        Column("version", BigInteger, nullable=False),
        Column("is_withdrawn", Boolean, nullable=False),
        Column("time", Double, nullable=False),
        Column("expires", Double, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("facts_by_number", "facts", ["project", "number"], unique=True)
    op.create_index("facts_by_kind", "facts", ["kind", "project", "time"])
    op.create_index("facts_by_expiry", "facts", ["expires"])
    of_a_task = text("task IS NOT NULL")
    op.create_index("facts_by_task", "facts", ["task"], sqlite_where=of_a_task, postgresql_where=of_a_task)
    op.create_table(
        "page_keys",
        Column("digest", Text, primary_key=True),
        Column("machine", Text, ForeignKey("machines.id", ondelete="CASCADE"), nullable=False),
        Column("is_link", Boolean, nullable=False),
        Column("expires", Double, nullable=False),
    )
