"""The bot author's kit: start a bot, check it, rerun a game, compare two bots, play by hand."""
