"""What every package needs: time, logs, addresses, declarations, leases, faults and rate limits."""
