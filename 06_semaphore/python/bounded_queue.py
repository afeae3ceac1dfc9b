"""examples/queue.c in Python, where a last item of None stands in for closing the queue."""
import asyncio


async def produce(queue: asyncio.Queue[str | None]) -> None:
    for item in "abcde":
        await queue.put(item)
        print("put", item)
    await queue.put(None)


async def consume(queue: asyncio.Queue[str | None]) -> None:
    while (item := await queue.get()) is not None:
        print("        got", item)
        await asyncio.sleep(0.05)


async def main() -> None:
    queue: asyncio.Queue[str | None] = asyncio.Queue(maxsize=2)
    await asyncio.gather(produce(queue), consume(queue))


if __name__ == "__main__":
    asyncio.run(main())
