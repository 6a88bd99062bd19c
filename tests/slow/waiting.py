import time


def fetch(page):
    time.sleep(0.02)
    return page * page


print(sum(map(fetch, range(15))))
