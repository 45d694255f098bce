from plain import run_changing_plays

run_changing_plays(lambda request: {"cards": request["hand"][:1] * 2, "note": "a private note"})
