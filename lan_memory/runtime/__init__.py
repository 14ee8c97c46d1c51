"""What every part shares while it runs: the scheduler, faults, erasure and the data directory."""
