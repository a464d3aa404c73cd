"""What Claude Code writes and sends: transcripts, payloads and settings."""
