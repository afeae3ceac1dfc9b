"""examples/nested_generators.c in Python: with generators, and then with async and await."""
import types
from collections.abc import Coroutine, Generator


def boil_water() -> Generator[str, None, None]:
    print("  kettle on")
    yield "WAIT"
    print("  water boils")


def make_tea() -> Generator[str, None, None]:
    yield from boil_water()
    print("  pour")


async def make_tea_async() -> None:
    await types.coroutine(boil_water)()
    print("  pour")


def run(task: Generator[str, None, None] | Coroutine[str, None, None]) -> None:
    try:
        while True:
            print(f"  (the scheduler got {task.send(None)})")
    except StopIteration:
        pass


if __name__ == "__main__":
    print("with yield from:")
    run(make_tea())
    print("with await:")
    run(make_tea_async())
