"""The brake pack. Hooks run a copy of it, so only `changes` and `reach` may import the installer."""
