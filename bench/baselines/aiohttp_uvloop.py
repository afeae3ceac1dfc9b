"""aiohttp on uvloop at its fastest: one session, and a fixed set of workers on one iterator."""

import asyncio
import random
import ssl

import aiohttp
import uvloop

from batch import Batch, Result

RETRYABLE = {429, 502, 503, 504}


async def fetch(session: aiohttp.ClientSession, number: int, url: str) -> Result:
    attempt = 0
    while True:
        async with session.get(url) as response:
            size = 0
            while chunk := await response.content.readany():
                size += len(chunk)
        if response.status not in RETRYABLE or attempt == batch.retries:
            return Result(number, response.status, size)
        backoff = random.uniform(0.05, 0.1) * 2**attempt
        await asyncio.sleep(float(response.headers.get("Retry-After", backoff)))
        attempt += 1


async def work(session: aiohttp.ClientSession) -> None:
    for number, url in jobs:
        try:
            batch.report(await fetch(session, number, url))
        except (aiohttp.ClientError, asyncio.TimeoutError) as error:
            batch.report(Result(number, error=repr(error)))


async def main() -> None:
    if batch.cacert:
        trusted = ssl.create_default_context(cafile=batch.cacert)
        connector = aiohttp.TCPConnector(limit=0, ssl=trusted)
    else:
        connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(),
                                     timeout=aiohttp.ClientTimeout(batch.timeout)) as session:
        await asyncio.gather(*(work(session) for _ in range(batch.limit)))


batch = Batch()
jobs = enumerate(batch.urls)
uvloop.new_event_loop().run_until_complete(main())
batch.finish()
