"""What the languages share: a view of the files, and how commands are made from them."""
