"""The catalog's tables. A change here needs a migration, and its number in `REVISION`."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, MetaData, Table, Text

REVISION = "0001"
UNFINISHED = ("queued", "running")

# Byte order on both databases, so that pages come in the same order.
Name = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()

# One row. Its id starts the name of each file, so a catalog never clears away another's files.
identity = Table("identity", metadata, Column("id", Text, primary_key=True))

# A row outlives the model's versions, so that their numbers are never used again.
models = Table(
    "models",
    metadata,
    Column("name", Name, primary_key=True),
    Column("last_version", Integer, nullable=False),
    Column("changed", BigInteger, nullable=False, index=True),  # counts up across all models
)

versions = Table(
    "versions",
    metadata,
    Column("name", Name, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("file", Text, nullable=False, unique=True),
    Column("checksum", Text, nullable=False),
    Column("summary", JSON, nullable=False),  # what a listing shows; cards can be large
    Column("card", JSON, nullable=False),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", Name, primary_key=True),
    Column("alias", Name, primary_key=True),
    Column("version", Integer, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("run", Text),  # the one run that may finish the job
    Column("beats", BigInteger, nullable=False),  # that run adds to it while it lives
    Column("losses", Integer, nullable=False),  # runs that ended without an outcome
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
