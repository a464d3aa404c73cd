"""What `doctor` checks. Each check yields findings, and each failure has its fix."""
