"""From what people sent to programs that a machine can start.

`entries` finds and unpacks each submission, `recognition` tells how it is built and run, by what
`languages` knows, and `building` builds it with the packages that `dependencies` fetches.
"""
