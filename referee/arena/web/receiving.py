"""Taking an upload off the wire. What can be refused before it is stored, is."""

from collections import Counter
from time import time

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Message

from referee.arena.refusal import Refused
from referee.arena.uploads import Upload
from referee.arena.web.site import Site
from referee.text import size

_WRAPPING = 16 * 1024  # what multipart may add to a file
_AT_ONCE = 3  # for one entrant
_NO_FILE = "Send the bot as the multipart field `file`, as in: curl -F file=@bot.py"

_arriving: Counter[str] = Counter()


async def receive_upload(request: Request, site: Site, entrant: str) -> Upload:
    limit, per_day = site.options.upload_size, site.options.uploads_per_day
    too_large = Refused(413, f"The file is larger than {size(limit)}, which is the limit.")
    began = time()
    site.uploads.check_may_send(entrant, per_day)
    if int(request.headers.get("content-length", 0)) > limit + _WRAPPING:
        raise too_large
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Refused(400, _NO_FILE)
    if _arriving[entrant] >= _AT_ONCE:
        raise Refused(429, "Your other uploads are still arriving. Let them finish first.", 5)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit + _WRAPPING:
            raise too_large
        return message

    _arriving[entrant] += 1
    try:
        await run_in_threadpool(site.deadlines.note_arriving, began)  # for which the final waits
        async with Request(request.scope, receive).form(max_files=1, max_fields=10) as form:
            if not isinstance(file := form.get("file"), UploadFile):
                raise Refused(400, _NO_FILE)
            if not file.size:
                raise Refused(400, "The file is empty.")
            if file.size > limit:
                raise too_large
            await run_in_threadpool(site.uploads.check_room, entrant, file.size, limit)
            sent = entrant, file.filename or "", file.file, per_day, began
            return await run_in_threadpool(site.uploads.add, *sent)
    except (ClientDisconnect, FormParserError):
        raise Refused(400, "The upload did not arrive whole. Send it again.") from None
    finally:
        _arriving[entrant] -= 1
        await run_in_threadpool(site.deadlines.note_arrived, began)
