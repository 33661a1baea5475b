"""Each adapter is a module of the doctor's checks, declared like rules and judged by the same engine."""
