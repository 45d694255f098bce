import json

from plain import answer, requests

for request in requests():
    print(json.dumps(answer(request)))
