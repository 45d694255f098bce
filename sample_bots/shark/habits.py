"""What one opponent tends to do, learned over the match."""

FREE_LIE = 0.03  # the weight of a lie told by choice, where a true play in hand weighs 1
FORCED_HEAP = 0.15  # a forced lie is seldom of more than one card
LESSON = 1.3  # the most by which one shown play changes our view of a player's boldness


class Rate:
    """How often something happens: a first guess, soon outweighed by what is seen."""

    def __init__(self, guess, weight=2.0):
        self.hits, self.trials, self.value = guess * weight, weight, guess

    def record(self, happened, weight=1.0):
        self.hits += happened * weight
        self.trials += weight
        self.value = self.hits / self.trials


class Habits:
    def __init__(self):
        # By the cards claimed plus those of that rank in its own hand. Five is a certain lie.
        self._doubt = [Rate(guess) for guess in (0.0, 0.03, 0.05, 0.1, 0.2, 0.95)]
        self._doubt_of_last_cards = Rate(0.9)
        # How much likelier its lies are than we first thought, for 1, 2, 3 and more cards.
        self._boldness = dict.fromkeys((1, 2, 3, 4), 1.0)

    def challenge_chance(self, count, holding, last_cards):
        """`holding` is the chances that it has 0 to 4 cards of the claimed rank."""
        if last_cards:
            return self._doubt_of_last_cards.value
        return sum([holding[n] * self._doubt[min(count + n, 5)].value for n in range(5)])

    def record_answer(self, count, holding, last_cards, challenged):
        if last_cards:
            self._doubt_of_last_cards.record(challenged)
            return
        # Its hand is hidden, so share the lesson among the hands that would explain the answer.
        overall = self.challenge_chance(count, holding, last_cards)
        for held, chance in enumerate(holding):
            rate = self._doubt[min(count + held, 5)]
            fit = rate.value / overall if challenged else (1 - rate.value) / (1 - overall)
            rate.record(challenged, chance * fit)

    def lie_chance(self, count, able, forced):
        """Weighs the chances that it was `able` to play this truly, and `forced` into this lie."""
        if count > 1:
            forced *= FORCED_HEAP
        lie = self._boldness[min(count, 4)] * (FREE_LIE + forced)
        return lie / (lie + able)

    def record_shown(self, count, expected, lied):
        """A challenge has shown a play that we took for a lie with the chance `expected`."""
        self._boldness[min(count, 4)] *= LESSON ** (lied - expected)
