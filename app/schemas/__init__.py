"""Options and results, shared by every interface. Nothing numeric is imported here."""
