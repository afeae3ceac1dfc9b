"""Recording the replays: docs/contributing.md says how that works."""
