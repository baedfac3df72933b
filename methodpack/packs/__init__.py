"""Where packs come from and how they are laid out."""
