"""The leaderboard and each bot's details, as text, JSON and CSV."""
