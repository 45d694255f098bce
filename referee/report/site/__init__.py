"""The HTML report: the fixed pages in static/, and the data that they draw.

Strangers' text reaches a page only as JSON, and the scripts put it there only as text.
"""
