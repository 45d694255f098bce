"""Finding bots that help each other. `search` is the way in.

Each bot is compared with itself, one sign at a time: how often does it make a helper's choice when
that serves one possible friend, and how often for everyone else? Rates are compared in like
situations, and matches are the units, since the games of one match are not independent. The gap is
divided by how much the bot varies between matches and between its other opponents.

An honest learner also treats opponents differently. So the gap must hold against opponents who
gave as good a reason for the choice (`honest_reasons`), and the raw counts that the organiser is
shown must point the same way. More pairs give luck more tries, so the bar rises with the field.
"""
