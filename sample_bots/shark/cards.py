"""Card counting: the chance that each card is in each place."""

from operator import add, sub, truediv

RANKS = "3456789TJQKA2"
NUMBER = {card: n for n, card in enumerate(rank + suit for rank in RANKS for suit in "CDHS")}
CARDS = {rank: slice(4 * n, 4 * n + 4) for n, rank in enumerate(RANKS)}  # their numbers
PILE, STOCK, ASIDE = -3, -2, -1  # the other places are the seats


class Cards:
    """`chances[place][number]` is a chance, and `sizes[place]` is an exact number of cards.

    Python is quickest over whole lists, so most of the work is done a place at a time.
    """

    def __init__(self, players, me, hand):
        self.me = me
        self.sizes = [5] * players + [0, 52 - 5 * players, 0]
        self.chances = [[size / 47] * 52 for size in self._hidden_sizes()]
        self._pin(hand, me)

    def holding(self, place, rank):
        """The chances that a place has exactly 0, 1, 2, 3 and 4 cards of a rank."""
        none, one, two, three, four = 1.0, 0.0, 0.0, 0.0, 0.0
        for here in self.chances[place][CARDS[rank]]:
            four += (three - four) * here
            three += (two - three) * here
            two += (one - two) * here
            one += (none - one) * here
            none -= none * here
        return none, one, two, three, four

    def lacking(self, place, ranks):
        """The chance that a place has no card of any of these ranks."""
        here, wanted = self.chances[place], []
        for rank in ranks:
            wanted += here[CARDS[rank]]
        size = self.sizes[place]
        return max(0.0, 1 - sum(wanted) / size) ** size

    def move_seen(self, cards, source, target):
        self._pin(cards, target)
        self._resize(len(cards), source, target)

    def move_unseen(self, count, source, target):
        self._spill(count / self.sizes[source], source, target)
        self._resize(count, source, target)

    def move_claimed(self, seat, claim, count, truth):
        """A play that was never shown, and is true with the chance `truth`."""
        self._spill((1 - truth) * count / self.sizes[seat], seat, PILE)
        held = self.chances[seat][CARDS[claim]]
        expected = sum(held)
        for number, chance in enumerate(held, CARDS[claim].start):
            if chance:
                played = truth * min(1.0, count * chance / expected)
                for here in self.chances:
                    here[number] *= 1 - played
                self.chances[PILE][number] += played
        self._resize(count, seat, PILE)

    def balance(self):
        """Nudge the chances so that each place adds up to its size, and each card to one."""
        chances, hidden, scaled = self.chances, self._hidden_sizes(), {}
        for place, size in enumerate(hidden):
            if size:
                scale = size / (sum(chances[place]) + 1e-9)
                scaled[place] = [chance * scale for chance in chances[place]]
            elif place != self.me:
                chances[place] = [0.0] * 52
        totals = list(map(sum, zip(chances[self.me], *scaled.values())))  # noqa: B905
        while not all(totals):  # we were sure of a card's place, and wrong
            number = totals.index(0)
            totals[number] = sum(hidden)
            for place, here in scaled.items():
                here[number] = hidden[place]
        for place, here in scaled.items():
            chances[place] = list(map(truediv, here, totals))

    def _hidden_sizes(self):
        return [0 if place == self.me else size for place, size in enumerate(self.sizes)]

    def _pin(self, cards, place):
        for card in cards:
            number = NUMBER[card]
            for here in self.chances:
                here[number] = 0.0
            self.chances[place][number] = 1.0

    def _spill(self, share, source, target):
        chances = self.chances
        moved = [chance * share for chance in chances[source]]
        chances[source] = list(map(sub, chances[source], moved))
        chances[target] = list(map(add, chances[target], moved))

    def _resize(self, count, source, target):
        self.sizes[source] -= count
        self.sizes[target] += count
