"""What hooks run. Standard library only, and sparing with that: hosts wait for it."""

# The variable under which hooks run none of a pack's code and leave no cache. The doctor sets it.
GATE_ONLY = "METHODPACK_GATE_ONLY"
