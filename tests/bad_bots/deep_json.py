from plain import requests

for request in requests():
    print(f'{{"id":{request["id"]},"deep":{"[" * 30000}{"]" * 30000}}}', flush=True)
