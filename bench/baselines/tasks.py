"""tasks.py yield|spawn|hand-off|sleep COUNT: bench/tasks.c for asyncio on uvloop."""

import asyncio
import sys

import uvloop

BATCH = 100
count = int(sys.argv[2])
started = done = 0


async def take_turns(turns: int) -> None:
    global done
    for _ in range(turns):
        await asyncio.sleep(0)
        done += 1


async def finish() -> None:
    global done
    done += 1


async def pass_on(inbox: asyncio.Queue[int], outbox: asyncio.Queue[int]) -> None:
    global done
    for _ in range(count // 2):
        outbox.put_nowait(await inbox.get())
        done += 1


async def doze() -> None:
    global started, done
    started += 1
    await asyncio.sleep(0.5)
    while started < count:
        await asyncio.sleep(0.5)
    done += 1


async def main(operation: str) -> None:
    if operation == "yield":
        await asyncio.gather(take_turns(count // 2), take_turns(count - count // 2))
    elif operation == "spawn":
        for _ in range(count // BATCH):
            for task in [asyncio.create_task(finish()) for _ in range(BATCH)]:
                await task
    elif operation == "hand-off":
        there: asyncio.Queue[int] = asyncio.Queue()
        back: asyncio.Queue[int] = asyncio.Queue()
        there.put_nowait(0)
        await asyncio.gather(pass_on(there, back), pass_on(back, there))
    elif operation == "sleep":
        for task in [asyncio.create_task(doze()) for _ in range(count)]:
            await task


uvloop.new_event_loop().run_until_complete(main(sys.argv[1]))
print(done)
