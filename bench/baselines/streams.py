"""Stage 05 in Python: asyncio's streams, every URL at once."""

import asyncio
from contextlib import closing

from batch import Batch, Result
from wire import parse, prepare


# region: fetch
async def fetch(number: int, url: str) -> Result:
    address, request = prepare(url)
    reader, writer = await asyncio.open_connection(*address)
    with closing(writer):
        writer.write(request)
        return parse(number, await reader.read())
# endregion


async def fetch_and_report(number: int, url: str) -> None:
    try:
        batch.report(await asyncio.wait_for(fetch(number, url), batch.timeout))
    except (OSError, asyncio.TimeoutError) as error:
        batch.report(Result(number, error=repr(error)))


async def main() -> None:
    await asyncio.gather(*(fetch_and_report(*job) for job in enumerate(batch.urls)))


batch = Batch()
asyncio.run(main())
batch.finish()
