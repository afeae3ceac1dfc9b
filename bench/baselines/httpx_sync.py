"""One URL after another, on one httpx client."""

import httpx

from batch import Batch, Result

batch = Batch()
client = httpx.Client(timeout=batch.timeout)
batch.start_clock()
# region: loop
with client:
    for number, url in enumerate(batch.urls):
        try:
            response = client.get(url)
            batch.report(Result(number, response.status_code, len(response.content)))
        except httpx.HTTPError as error:
            batch.report(Result(number, error=repr(error)))
# endregion
batch.finish()
