import os

from plain import requests

for request in requests():
    os.write(1, b'{"id":%d,"action":"accept","other":"\xff"}\n' % request["id"])
