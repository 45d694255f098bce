"""Who is who in a roster, in each download, and in earlier runs."""
