class Page:
    def __init__(self):
        self.text = ""


def render(count):
    page = Page()
    pieces = []
    for number in range(count):
        pieces.append(f"<li>{number}</li>")
    page.text = "".join(pieces)
    return len(page.text)


print(render(35_000))
