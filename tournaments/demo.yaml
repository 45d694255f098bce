# Five Python sample bots at tables of three, four and five. `make demo` plays it.
name: demo
bots:
  - sample: random
  - sample: honest
  - sample: bluffer
  - sample: sceptic
  - sample: counter
