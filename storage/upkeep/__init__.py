"""Backups, retention, leases, faults and other housekeeping."""
