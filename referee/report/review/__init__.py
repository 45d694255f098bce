"""Finding the habits that cost a bot most. `costs.py` opens with how."""
