from plain import run_changing_plays

run_changing_plays(lambda request: {"claim": "10"})
