"""The only writer of entries: adding, correcting, merging, forgetting and purging."""
