seed: the seed of the first stored house bots
sandbox: none
games_per_match: 3
table_sizes: 3
bots:
  - {sample: shark, name: house}
  - sample: honest
  - sample: counter
