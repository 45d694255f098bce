"""From YAML as people type it to validated settings, with a line number for every mistake."""
