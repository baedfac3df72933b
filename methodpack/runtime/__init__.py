"""What hooks run. Standard library only, and sparing with that: hosts wait for it."""
