"""Card counting: the chance that each card is in each place."""

RANKS = "3456789TJQKA2"
CARDS = {rank: [rank + suit for suit in "CDHS"] for rank in RANKS}
PILE, STOCK, ASIDE = -3, -2, -1  # the other places are the seats


class Cards:
    """`where[card][place]` is a chance, and `sizes[place]` is an exact number of cards."""

    def __init__(self, players, me, hand):
        self.me = me
        self.sizes = [5] * players + [0, 52 - 5 * players, 0]
        unseen = [0 if place == me else size / 47 for place, size in enumerate(self.sizes)]
        self.where = {card: list(unseen) for cards in CARDS.values() for card in cards}
        self._pin(hand, me)

    def holding(self, place, rank):
        """The chances that a place has exactly 0, 1, 2, 3 and 4 cards of a rank."""
        none, one, two, three, four = 1.0, 0.0, 0.0, 0.0, 0.0
        for card in CARDS[rank]:
            here = self.where[card][place]
            four += (three - four) * here
            three += (two - three) * here
            two += (one - two) * here
            one += (none - one) * here
            none -= none * here
        return none, one, two, three, four

    def lacking(self, place, ranks):
        """The chance that a place has no card of any of these ranks."""
        expected = sum(self.where[card][place] for rank in ranks for card in CARDS[rank])
        size = self.sizes[place]
        return max(0.0, 1 - expected / size) ** size

    def move_seen(self, cards, source, target):
        self._pin(cards, target)
        self._resize(len(cards), source, target)

    def move_unseen(self, count, source, target):
        self._spill(count / self.sizes[source], source, target)
        self._resize(count, source, target)

    def move_claimed(self, seat, claim, count, truth):
        """A play that was never shown, and is true with the chance `truth`."""
        self._spill((1 - truth) * count / self.sizes[seat], seat, PILE)
        expected = sum(self.where[card][seat] for card in CARDS[claim])
        for card in CARDS[claim]:
            chances = self.where[card]
            if chances[seat]:
                played = truth * min(1.0, count * chances[seat] / expected)
                chances[:] = [chance * (1 - played) for chance in chances]
                chances[PILE] += played
        self._resize(count, seat, PILE)

    def balance(self):
        """Nudge the chances so that each place adds up to its size, and each card to one."""
        places = range(len(self.sizes))
        rows = self.where.values()
        scale = [self.sizes[p] / (sum([row[p] for row in rows]) + 1e-9) for p in places]
        hidden = [0 if p == self.me else self.sizes[p] for p in places]
        for row in rows:
            if not row[self.me]:
                scaled = [row[p] * scale[p] for p in places]
                if not any(scaled):  # we were sure of its place, and wrong
                    scaled = hidden
                total = sum(scaled)
                row[:] = [chance / total for chance in scaled]

    def _pin(self, cards, place):
        for card in cards:
            self.where[card] = [0.0] * len(self.sizes)
            self.where[card][place] = 1.0

    def _spill(self, share, source, target):
        for chances in self.where.values():
            moved = chances[source] * share
            chances[source] -= moved
            chances[target] += moved

    def _resize(self, count, source, target):
        self.sizes[source] -= count
        self.sizes[target] += count
