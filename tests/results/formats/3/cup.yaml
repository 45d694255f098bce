seed: the seed of the third stored format
sandbox: none
rules: contest
games_per_match: 3
table_sizes: 3
qualify: false
bots:
  - {name: Äijä, path: b, run: python3 noter.py}
  - {name: crasher, path: b, run: python3 crashes_in_games.py 1}
  - {name: cheat, path: b, run: python3 same_card_twice.py}
  - {name: late, path: b, run: python3 plain.py}
  - {name: unbuilt, path: b, build: "false", run: python3 plain.py}
finals: 3
