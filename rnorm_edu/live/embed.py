"""Put a figure's script into a page, or into a widget that can ask the kernel."""

import html
import json
import re
from collections.abc import Callable

import anywidget
import traitlets
from matplotlib.figure import Figure

from ..style import render
from ..widgets import read, show

STYLE = read("live/live.css")


def _script(name: str) -> str:
    """A module and those that it imports, as one script. A page opened from a file cannot import."""
    source = read(f"live/{name}.js")
    imported = dict.fromkeys(re.findall(r'from "\./(.+)";', source))
    modules = [*(read(f"live/{module}") for module in imported), source]
    return re.sub(r"^import [^;]+;|^export ", "", "\n".join(modules), flags=re.MULTILINE)


class Widget(anywidget.AnyWidget):
    """A script that draws ``data``."""

    _esm = traitlets.Unicode().tag(sync=True)
    _css = STYLE
    data = traitlets.Dict().tag(sync=True)


def embed(
    name: str, data: dict, still: Callable[[], Figure], alt: str, caption: str, reply: Callable | None = None
) -> None:
    """Show what the script ``name`` makes of ``data``. With a kernel, ``reply`` answers its messages."""

    def page() -> str:
        literal = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
        call = f"mount(document.currentScript.previousElementSibling, {literal});"
        box = f'<div class="rnorm-live"><noscript>{html.escape(alt)}</noscript></div>'
        return f"<style>{STYLE}</style>{box}<script>(() => {{{_script(name)}{call}}})()</script>"

    def widget() -> Widget:
        call = 'export default {render: ({model, el}) => mount(el, model.get("data"), model)};'
        view = Widget(_esm=_script(name) + call, data=data)
        if reply:
            view.on_msg(lambda _, message, __: view.send(reply(message)))
        return view

    show(render(still), alt, caption, widget, page)
