from plain import answer, run, send

run(lambda request: request["id"] == 2 and send(answer(request)))
