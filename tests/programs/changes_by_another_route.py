"""What compiled code has read is read again after a change that came by another route."""

import weakref


class Point:
    def __init__(self):
        self.x, self.y = 0, [1]

    def name(self):
        return "class"


def count_through_the_dict(point, members):
    for _ in range(1000):
        members["x"] = point.x + 1
    return point.x


def count_through_the_attribute(point, members):
    for _ in range(1000):
        point.x = members["x"] + 1
    return members["x"]


for count in count_through_the_dict, count_through_the_attribute:
    point = Point()
    print(count(point, vars(point)))


def move_the_values(point, members, method):
    before = point.x
    members[1] = 0  # Values cannot stay in the instance beside such a key.
    members["name"], members["y"] = method, None
    return before, point.y, point.name()


for _ in range(300):
    move_the_values(Point(), {}, str)
point = Point()
print(move_the_values(point, vars(point), str))


def drop_and_read(box, items):
    first = items[0]
    box[0] = None
    return first, items[1] if items else "cleared"


for _ in range(300):
    drop_and_read([[1]], [7, 8])
namespace, items = {}, [7, 8]
exec("def spent(): yield", namespace)
box = [namespace.pop("spent")()]
watch = weakref.ref(box[0].gi_code, lambda _: items.clear())
print(list(box[0]), drop_and_read(box, items))
