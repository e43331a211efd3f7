"""What a person does on a page."""

from contextlib import contextmanager

from axe_playwright_python.base import AXE_SCRIPT

from tests.server import eventually

WIDE, PHONE = 1200, 375

# Every rule runs. Only the faults are described and sent back, since the rest is most of the work.
_FAULTS = """async () => (await axe.run({resultTypes: ["violations"], selectors: false})).violations"""


def visit(page, url):
    """Open a page, and wait until it is listening for changes."""
    page.goto(url)
    page.locator("body[data-connected]").wait_for()


@contextmanager
def leaving(page):
    """Wraps a step that leads to another page, and waits until that page's scripts are listening.

    Without it, the next step can land on the old page, or on a new one that does not yet answer.
    """
    with page.expect_navigation():
        yield
    page.locator("body[data-connected]").wait_for()


def follow(link):
    with leaving(link.page):
        link.click()


def release(page, routes):
    """Let through a request that a route has held back. Playwright hands it over only while it is being called."""
    eventually(lambda: page.evaluate("true") and routes)[0].continue_()


def card(page, text):
    return page.locator(".card", has_text=text)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def wheel(page, distance):
    """Scroll as a mouse does, which moves neither the mark nor the focus."""
    page.mouse.move(5, 300)
    page.mouse.wheel(0, distance)
    page.evaluate("""async () => {
        for (let last, still = 0; !scrollY || still < 5; last = scrollY) {
            if (still > 1000) throw new Error("The page does not scroll");
            await new Promise(requestAnimationFrame);
            still = last === scrollY ? still + 1 : 0;
        }
    }""")


def settled(page):
    """Wait until a card that has just changed, or taken the mark, can be accepted."""
    page.locator("[data-settling]").first.wait_for(state="detached")


def from_menu(page, name):
    page.locator("#menu summary").click()
    page.locator("#menu").get_by_text(name, exact=True).click()


def open_from_menu(page, name):
    with leaving(page):
        from_menu(page, name)


def show_as(page, theme, width):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})


def console_errors(page):
    """A list that fills as they come. The browser's own remark on an error page's status is not one."""
    errors = []

    def note(message):
        is_own_status = "status of 404" in message.text and message.location["url"] in opened
        if message.type == "error" and not is_own_status:
            errors.append(f"{message.text} at {message.location['url']}")

    opened = set()
    page.on("request", lambda request: opened.add(request.url) if request.is_navigation_request() else None)
    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    return errors


def accessibility_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    violations = page.evaluate(_FAULTS)
    return [(violation["id"], [node["html"][:150] for node in violation["nodes"][:3]]) for violation in violations]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
