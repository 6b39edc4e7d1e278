"""The first catalog."""

from uuid import uuid4

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    name = Text().with_variant(Text(collation="C"), "postgresql")
    identity = op.create_table("identity", Column("id", Text, primary_key=True))
    op.bulk_insert(identity, [{"id": uuid4().hex[:12]}])
    op.create_table(
        "models",
        Column("name", name, primary_key=True),
        Column("last_version", Integer, nullable=False),
        Column("changed", BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "versions",
        Column("name", name, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("file", Text, nullable=False, unique=True),
        Column("checksum", Text, nullable=False),
        Column("summary", JSON, nullable=False),
        Column("card", JSON, nullable=False),
    )
    op.create_table(
        "aliases",
        Column("name", name, primary_key=True),
        Column("alias", name, primary_key=True),
        Column("version", Integer, nullable=False),
    )
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("status", Text, nullable=False, index=True),
        Column("progress", Double, nullable=False),
        Column("run", Text),
        Column("beats", BigInteger, nullable=False),
        Column("losses", Integer, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("idempotency_key", Text, unique=True),
        Column("file", Text, nullable=False),
        Column("checksum", Text, nullable=False),
        Column("fingerprint", Text, nullable=False),
        Column("format", Text),
        Column("options", JSON, nullable=False),
        Column("result", JSON),
        Column("error", JSON),
    )
