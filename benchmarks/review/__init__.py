"""How good `referee review`'s advice is."""
