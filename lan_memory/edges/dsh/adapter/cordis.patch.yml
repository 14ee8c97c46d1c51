# The id differs from that of the row which `lan-memory install` adds: older hosts refuse a repeat.
- insert:
    - id: lan-memory-bundle
      name: lan-memory
