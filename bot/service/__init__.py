"""The long-running service, and the same work done once for cron."""
