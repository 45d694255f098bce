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
        self._doubts = self._doubts_by_count()
        self._doubt_of_last_cards = Rate(0.9)
        # How much likelier its lies are than we first thought, for 1, 2, 3 and more cards.
        self._boldness = dict.fromkeys((1, 2, 3, 4), 1.0)

    def challenge_chance(self, count, holding, last_cards):
        """`holding` is the chances that it has 0 to 4 cards of the claimed rank."""
        if last_cards:
            return self._doubt_of_last_cards.value
        none, one, two, three, four = holding
        if_0, if_1, if_2, if_3, if_4 = self._doubts[count if count < 5 else 5]
        return none * if_0 + one * if_1 + two * if_2 + three * if_3 + four * if_4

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
        self._doubts = self._doubts_by_count()

    def lie_chance(self, count, able, forced):
        """Weighs the chances that it was `able` to play this truly, and `forced` into this lie."""
        if count > 1:
            forced *= FORCED_HEAP
        lie = self._boldness[min(count, 4)] * (FREE_LIE + forced)
        return lie / (lie + able)

    def record_shown(self, count, expected, lied):
        """A challenge has shown a play that we took for a lie with the chance `expected`."""
        self._boldness[min(count, 4)] *= LESSON ** (lied - expected)

    def _doubts_by_count(self):
        """For 0 to 5 cards claimed, its doubt with 0 to 4 in hand. It is read far more than set."""
        doubts = [rate.value for rate in self._doubt]
        doubts += doubts[-1:] * 4
        return [doubts[count : count + 5] for count in range(6)]
