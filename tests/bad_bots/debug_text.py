from plain import run

run(lambda request: request["id"] and print("thinking..."))
