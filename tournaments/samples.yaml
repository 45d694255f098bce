# Every sample bot. It needs Python, Node, C and C++ compilers, a JDK, Go and Rust.
# There is no seed, so each new results folder is played on deals that no bot was tuned on.
max_matches: 240
bots:
  - sample: random
  - sample: honest
  - sample: bluffer
  - sample: sceptic
  - sample: counter
  - sample: shark
  - sample: javascript
  - sample: c
  - sample: cpp
  - sample: java
  - sample: go
  - sample: rust
