"""Stage 01's thread pool in Python."""

from concurrent.futures import ThreadPoolExecutor, as_completed

from batch import Batch
from blocking import fetch

batch = Batch()
# region: pool
with ThreadPoolExecutor(batch.limit) as pool:
    futures = [pool.submit(fetch, number, url, batch.timeout)
               for number, url in enumerate(batch.urls)]
    for future in as_completed(futures):
        batch.report(future.result())
# endregion
batch.finish()
