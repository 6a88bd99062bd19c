"""Hot coroutines suspend, interleave, cancel and propagate exceptions as usual."""

import asyncio
import traceback


def where(error):
    return [
        (f.name, f.lineno, f.colno, f.end_colno) for f in traceback.extract_tb(error.__traceback__)
    ]


async def step(i, pause):
    if i == pause:
        await asyncio.sleep(0)
    return 100 // (12000 - i)


async def worker(name, n, pause, log):
    total = 0
    try:
        for i in range(n):
            total += await step(i, pause)
        return total
    finally:
        log.append((name, i, total))
        await asyncio.sleep(0)
        log.append((name, "cleaned"))


async def numbers(n, log):
    try:
        for i in range(n):
            yield i * 0.5
    finally:
        log.append("generator closed")


async def main():
    log = []
    results = await asyncio.gather(
        worker("a", 12000, 11950, log), worker("b", 12001, -1, log), return_exceptions=True
    )
    print(results, log, where(results[1])[-2:])
    log.clear()
    task = asyncio.create_task(worker("c", 12000, 11990, log))
    await asyncio.sleep(0)
    task.cancel()
    try:
        await task
    except asyncio.CancelledError:
        print("cancelled", log)
    log.clear()
    source, total = numbers(20000, log), 0
    async for value in source:
        total += value
        if value == 9000:
            break
    print(total, await anext(source), log)
    await source.aclose()
    print(log)


asyncio.run(main())
