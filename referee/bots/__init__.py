"""From what people sent to programs that a machine can start.

`entries` finds and unpacks each submission, and recognises how it is built and run by what
`languages` knows. `building` builds it with the packages that `dependencies` fetches.
"""
