import json

from plain import answer, requests

for request in requests():
    print(json.dumps(answer(request), indent=2), flush=True)
