"""examples/groups.c in Python 3.11 or later: one task fails, and its group cancels the rest."""
import asyncio


async def download(name: str, seconds: float, error: OSError | None = None) -> None:
    try:
        await asyncio.sleep(seconds)
    except asyncio.CancelledError:
        print(f"{name}: cancelled")
        raise
    if error:
        raise error


async def load_gallery() -> None:
    async with asyncio.TaskGroup() as group:
        group.create_task(download("cat.png", 60))
        group.create_task(download("dog.png", 60))


async def load_page() -> None:
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(download("text.html", 0.2, ConnectionResetError()))
            group.create_task(load_gallery())
    except ExceptionGroup as failures:
        print(f"page: {failures.exceptions[0]!r}")


if __name__ == "__main__":
    asyncio.run(load_page())
