"""The use cases. They take a table and options, and know no transport or back end."""
