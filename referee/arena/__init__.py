"""The arena: uploads, a live ladder and a final, on a tournament's core, store and sandboxes.

`referee serve` is four processes, which meet only in the results folder:

- the director (`director.py`) alone writes results. It has uploads checked, and plays;
- the scorer (`scorer.py`) turns results into ratings and pages' data, at its own pace;
- the reviewer (`reviewer.py`) finds the bots' costly habits;
- the web server (`web/`) takes uploads and orders, and serves what the scorer last published.

So no request waits for a fit or a match, and any of them can be killed at any time.
"""
