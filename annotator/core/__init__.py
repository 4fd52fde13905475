"""What every step shares: errors, locks, typed JSON and stored phrases."""
