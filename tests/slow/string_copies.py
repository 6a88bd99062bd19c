class Page:
    def __init__(self):
        self.text = ""


def render(count):
    page = Page()
    for number in range(count):
        page.text += f"<li>{number}</li>"
    return len(page.text)


print(render(35_000))
