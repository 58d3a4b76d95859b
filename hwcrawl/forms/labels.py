"""Give each control the words that a reader would take as its label.

What the markup declares comes first: `<label>`, ARIA. Failing that, the page is read in order as
lines of text and controls. A checkbox or radio button takes the text that follows it, and any other
control the text just before it or the table cell above; then its placeholder, title or name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from hwcrawl.forms.controls import BUTTON_KINDS, TICK_KINDS, Control
from hwcrawl.forms.dom import UNREAD, Node

_LONGEST = 120
_INLINE = re.compile(
    "a|abbr|acronym|b|bdi|big|code|em|font|i|img|input|kbd|label|mark|nobr|s|small|span|strong|sub"
    "|sup|tt|u|wbr"
)
_LABELABLE = ("input", "select", "textarea", "button")


def attach_labels(
    document: Node, controls: Mapping[Node, Control], ids: Mapping[str, Node]
) -> None:
    """Set `label`, `before`, `after` and `legend` on the visible `controls`."""
    visible = {node: control for node, control in controls.items() if control.kind != "hidden"}
    declared = _declared_labels(document, visible, ids)
    for control, label in declared.items():
        is_icon = not any(map(str.isalnum, label.text())) and control.node.get("aria-label")
        control.label = "" if is_icon else _tidy(label.text())
    _read_neighbours(list(_lines(document, visible, set(declared.values()))))
    headers = _cell_labels(document, visible)
    for node, control in visible.items():
        by_id = (ids[name].text() for name in node.get("aria-labelledby").split() if name in ids)
        stated = control.label or _tidy(" ".join(by_id) or node.get("aria-label"))
        if control.kind in BUTTON_KINDS:
            control.label = _caption(control) or stated or _tidy(node.get("title"))
        else:
            control.label = stated or _implied(control, headers.get(node, ""))
    for legend in document.find("legend"):
        text = _tidy(legend.text())
        for node in (legend.parent or legend).find(*_LABELABLE):
            if node in visible:
                visible[node].legend = text


def _declared_labels(
    document: Node, controls: Mapping[Node, Control], ids: Mapping[str, Node]
) -> dict[Control, Node]:
    labels: dict[Control, Node] = {}
    for label in document.find("label"):
        inside = [node for node in label.find(*_LABELABLE) if node in controls]
        if sum(controls[node].kind not in (*TICK_KINDS, *BUTTON_KINDS) for node in inside) > 1:
            continue  # "Price [ ] to [ ]" is read as a line.
        control = controls.get(ids.get(label.get("for")) or next(iter(inside), label))
        # The first of a radio button's two labels is that of its whole group.
        if control and (control not in labels or control.kind in TICK_KINDS):
            labels[control] = label
    return labels


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip(" :：*")[:_LONGEST]


def _caption(button: Control) -> str:
    node = button.node
    if node.name == "input":
        return _tidy(node.get("alt" if button.kind == "image" else "value"))
    return _tidy(node.text() or " ".join(image.get("alt") for image in node.find("img")))


def _implied(control: Control, header: str) -> str:
    node = control.node
    beside = [control.after, header] if control.kind in TICK_KINDS else [header]
    texts = (*beside, control.before, node.get("placeholder"), node.get("title"))
    fallback = control.value if control.kind == "radio" else control.name
    return next((_tidy(text) for text in texts if re.search(r"\w|[<>=]", text)), fallback)


def _lines(
    document: Node, controls: Mapping[Node, Control], declared: set[Node]
) -> Iterator[Control | str | None]:
    """Controls and loose text in reading order. None ends a line, and "" starts a form."""
    stack: list[tuple[Node | str | None, bool]] = [(document, False)]
    while stack:
        item, is_taken = stack.pop()
        if not isinstance(item, Node):
            if item is None or not is_taken:
                yield item
        elif item in controls:
            yield controls[item]
        elif item.name not in UNREAD:
            if not _INLINE.fullmatch(item.name):
                yield "" if item.name == "form" else None
                stack.append((None, False))
            is_taken = is_taken or item in declared or "href" in item
            stack.extend((child, is_taken) for child in reversed(item.children))


def _read_neighbours(stream: list[Control | str | None]) -> None:
    waiting: Control | None = None  # The last control, until its line ends.
    before = ""
    pieces: list[str] = []
    for item in [*stream, None]:
        if item and isinstance(item, str):
            pieces.append(item)
            continue
        text = _tidy("".join(pieces))
        pieces = []
        if waiting and text:
            waiting.after = text
        if text and not (waiting and waiting.kind in TICK_KINDS and not waiting.label):
            before = text
        waiting = item if isinstance(item, Control) else None
        if waiting:
            waiting.before = before
        if item is not None:
            before = ""


def _cell_labels(document: Node, controls: Mapping[Node, Control]) -> dict[Node, str]:
    """Labels in another cell: in the row above, at the head of the row, or after a checkbox."""
    headers: dict[Node, str] = {}
    above: list[Node] = []
    for row in document.find("tr"):
        cells = [cell for cell in row.children if isinstance(cell, Node)]
        if next(row.find("tr"), None):
            above = []
            continue
        in_cells = [[node for node in cell.find(*_LABELABLE) if node in controls] for cell in cells]
        has_own_labels = any(
            c.text() and not nodes for c, nodes in zip(cells, in_cells, strict=True)
        )
        if len(cells) == len(above) > 1 and not has_own_labels:
            for header, nodes in zip(above, in_cells, strict=True):
                headers.update(dict.fromkeys(nodes[:1], header.text()))
        is_headed = len(cells) > 3 and any(map(str.isalpha, cells[0].text()))
        if is_headed and not any(in_cells[:2]) and all(in_cells[-2:]):
            # The cells between a row's heading and its operator only describe the field.
            headers.update({nodes[0]: cells[0].text() for nodes in in_cells[-2:]})
        if in_cells and in_cells[0] and not cells[0].text():
            for nodes, right, others in zip(in_cells, cells[1:], in_cells[1:], strict=False):
                if len(nodes) == 1 and controls[nodes[0]].kind in TICK_KINDS and not others:
                    headers[nodes[0]] = right.text()
        above = [] if any(in_cells) else cells
    return headers
