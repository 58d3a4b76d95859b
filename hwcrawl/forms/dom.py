"""The page as a browser builds it, with each control's form.

Old pages open a form inside a table, or never close it, and their controls then lie outside the
form's element. A browser still ties them to it, through the parser's *form element pointer*. So
html5lib builds this small tree, in which every element notes the pointer as it is made.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from html5lib import HTMLParser
from html5lib.treebuilders.base import TreeBuilder

from hwcrawl.forms.limits import MAX_DEPTH, MAX_ELEMENTS, check, check_markup
from hwcrawl.forms.prune import prune

UNREAD = frozenset(
    {"script", "style", "noscript", "title", "iframe", "select", "textarea", "datalist"}
)
"""Elements whose text is not read as part of the page."""


class Node:
    """An element. The camelCase members are the interface that html5lib builds trees through."""

    __slots__ = ("attributes", "children", "form", "name", "nameTuple", "namespace", "parent")

    def __init__(self, name: str, namespace: str | None = None, form: Node | None = None) -> None:
        self.name = name
        self.namespace = namespace
        self.nameTuple = (namespace, name)
        self.form = form
        self.attributes: Mapping[str, str] = {}
        self.parent: Node | None = None
        self.children: list[Node | str] = []

    def __contains__(self, attribute: str) -> bool:
        return attribute in self.attributes

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def describe(self, *attributes: str) -> str:
        """The values of `attributes`, as one text to look for words in."""
        return " ".join(filter(None, map(self.attributes.get, attributes)))

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def closest(self, *names: str) -> Node | None:
        return next((node for node in self.ancestors() if node.name in names), None)

    def walk(self, skip: frozenset[str] = frozenset()) -> Iterator[Node | str]:
        """Descendants and their text in document order, without the insides of `skip` elements."""
        stack = self.children[::-1]
        while stack:
            item = stack.pop()
            yield item
            if isinstance(item, Node) and item.name not in skip:
                stack.extend(reversed(item.children))

    def find(self, *names: str) -> Iterator[Node]:
        return (item for item in self.walk() if isinstance(item, Node) and item.name in names)

    def raw_text(self) -> str:
        return "".join(item for item in self.walk(UNREAD) if isinstance(item, str))

    def text(self) -> str:
        return " ".join(self.raw_text().split())

    def appendChild(self, node: Node) -> None:
        self.insertBefore(node, None)

    def insertBefore(self, node: Node, reference: Node | None) -> None:
        node.parent = self
        self.insertText(node, reference)

    def insertText(self, item: Node | str, reference: Node | None = None) -> None:
        # The reference is an open table, so it is found at once from the end.
        place = len(self.children)
        while reference is not None and place:
            place -= 1
            if self.children[place] is reference:
                break
        self.children.insert(place, item)

    def removeChild(self, node: Node) -> None:
        self.children.remove(node)
        node.parent = None

    def reparentChildren(self, parent: Node) -> None:
        for child in self.children:
            if isinstance(child, Node):
                child.parent = parent
        parent.children += self.children
        self.children = []

    def cloneNode(self) -> Node:
        clone = Node(self.name, self.namespace)
        clone.attributes = self.attributes
        return clone

    def hasContent(self) -> bool:
        return bool(self.children)


class _Builder(TreeBuilder):
    made = 0
    may_have_paragraph = False

    def elementInScope(self, target: Any, variant: str | None = None) -> bool:
        """Every block tag asks for an open <p>, and html5lib would search the stack each time."""
        if target == "p" and self.may_have_paragraph:
            self.may_have_paragraph = any(node.name == "p" for node in self.openElements)
        if target == "p" and not self.may_have_paragraph:
            return False
        return bool(super().elementInScope(target, variant))  # type: ignore[no-untyped-call]

    def documentClass(self) -> Node:
        return Node("#document")

    def elementClass(self, name: str, namespace: str | None) -> Node:
        self.made += 1
        self.may_have_paragraph |= name == "p"
        check(self.made, MAX_ELEMENTS, "elements around its forms")
        check(len(self.openElements), MAX_DEPTH, "levels of nesting")
        return Node(name, namespace, self.formPointer)

    def insertDoctype(self, token: Any) -> None:
        """Left out of the tree."""

    def insertComment(self, token: Any, parent: Any = None) -> None:
        """Left out of the tree."""


def parse(html: str) -> Node:
    """The document, as far as its forms need it, as read by a browser that runs scripts."""
    needed = prune(html)
    check_markup(needed)
    document: Node = HTMLParser(tree=_Builder).parse(needed, scripting=True)
    return document
