import time
from concurrent.futures import ThreadPoolExecutor


def fetch(page):
    time.sleep(0.02)
    return page * page


with ThreadPoolExecutor(15) as pool:
    print(sum(pool.map(fetch, range(15))))
