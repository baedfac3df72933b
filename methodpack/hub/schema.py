"""The tables, as the last of the `migrations` leaves them. Every secret is stored as its SHA-256."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, MetaData, Table, Text, text

REVISION = "0001"
metadata = MetaData()

members = Table(
    "members",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
)
projects = Table(
    "projects",
    metadata,
    Column("name", Text, primary_key=True),
    Column("head", BigInteger, nullable=False),  # No fact has a higher number.
)
invitations = Table(
    "invitations",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("person", Text, ForeignKey("members.name"), nullable=False),
    Column("project", Text, nullable=False),  # Empty for any one.
    Column("expires", Double, nullable=False),
)
# A row for each `team join`, so a token opens one project.
machines = Table(
    "machines",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", Text, ForeignKey("members.name"), nullable=False),
    Column("project", Text, ForeignKey("projects.name"), nullable=False),
    Column("key", Text, nullable=False),
    Column("token", Text, nullable=False, unique=True),
    Column("former_token", Text, unique=True),  # Valid until the new one is used.
    Column("issued", Double, nullable=False),
    Column("seen", Double, nullable=False),
    Column("wrote", BigInteger, nullable=False),  # When it last sent facts, in microseconds.
    Column("is_revoked", Boolean, nullable=False),
)
facts = Table(
    "facts",
    metadata,
    Column("project", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),  # Readers go by it. Each version gets a new one.
    Column("person", Text, nullable=False),
    Column("machine", Text, nullable=False),  # Empty for what the hub wrote.
    Column("audience", Text, nullable=False),  # Who may see it besides its author. Empty for all.
    Column("task", Text),
    Column("version", BigInteger, nullable=False),
    Column("is_withdrawn", Boolean, nullable=False),
    Column("time", Double, nullable=False),
    Column("expires", Double, nullable=False),
    Column("body", Text, nullable=False),
    Index("facts_by_number", "project", "number", unique=True),
    Index("facts_by_kind", "kind", "project", "time"),
    Index("facts_by_expiry", "expires"),
    Index(
        "facts_by_task",
        "task",
        sqlite_where=text("task IS NOT NULL"),
        postgresql_where=text("task IS NOT NULL"),
    ),
)
# The page's sign-in links and browser sessions.
page_keys = Table(
    "page_keys",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("machine", Text, ForeignKey("machines.id", ondelete="CASCADE"), nullable=False),
    Column("is_link", Boolean, nullable=False),
    Column("expires", Double, nullable=False),
)
