from plain import run_changing_plays


def foreign(request):
    deck = (rank + suit for rank in "23456789TJQKA" for suit in "CDHS")
    return {"cards": [next(card for card in deck if card not in request["hand"])]}


run_changing_plays(foreign)
