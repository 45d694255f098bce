"""Checking results against their seed and the rules, from a folder or from a public bundle."""
