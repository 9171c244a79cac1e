"""XML, with every token as it was sent.

The text is only split into tokens, which no parser would keep. So no entity is ever expanded, no DTD is
fetched, and a document that is cut or broken still shows.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from hookscope.content.views.base import Content, InnerContent, Rendering, Role, TreeNode
from hookscope.i18n import _

# No token needs its end, so none is scanned twice.
_TOKEN = re.compile(
    r"""(?P<comment> <!--.*?(?:-->|\Z) )
      | (?P<cdata> <!\[CDATA\[(?P<inside>.*?)(?:\]\]>|\Z) )
      | (?P<instruction> <\?.*?(?:\?>|\Z) )
      | (?P<doctype> <!(?: "[^"]*+"? | '[^']*+'? | [^\[>"']++
          | \[(?: <!--.*?(?:-->|\Z) | "[^"]*+"? | '[^']*+'? | [^\]] )*+\]? )*+>? )
      | (?P<close> </(?P<closed>[^\s<>]*+)[^<>]*+>? )
      | (?P<open> <(?P<opened>[^\s<>/"'=]++)(?: [^<>"']++ | "[^"<]*+"? | '[^'<]*+'? )*+>? )
      | (?P<text> (?: [^<]++ | <(?=[\s<>"'=]|\Z) )++ )""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/>]++)(?:\s*+=\s*+("[^"]*+"?|'[^']*+'?|[^\s>]*+))?""")
_STARTS_AS_XML = re.compile(r"\s*+<(?:\?xml|!--|!DOCTYPE\s|[^\W\d][\w:.-]*+[\s/>])")
_STARTS_AS_HTML = re.compile(r"\s*+<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_DECLARED_CHARSET = re.compile(rb"""\s*+<\?xml[^>]{1,100}?encoding\s*=\s*["']([\w-]{1,20})""")
_BLANKS = " \t\r\n"
_MAX_INDENT = 24


class XmlView:
    """Fits what starts as XML does. HTML does not, since it need not close its elements."""

    def fits(self, content: Content) -> bool:
        text = _text(content)
        if content.media_type == "text/html" or _STARTS_AS_HTML.match(text) or "\0" in text:
            return False
        has_an_end = "</" in text or "/>" in text or "?>" in text or content.cut
        return bool(_STARTS_AS_XML.match(text)) and has_an_end

    def render(self, content: Content, inner: InnerContent) -> Rendering:
        outline = _Outline(_text(content), inner, cut=content.cut)
        flaw = _("The {format} has a tag without its partner.").format(format="XML")
        return Rendering("XML", outline.root, "".join(outline.pieces).lstrip("\n"), flaw * outline.broken)


def _text(content: Content) -> str:
    if content.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.start.decode("utf-16", "replace")
    declared = _DECLARED_CHARSET.match(content.start)
    return content.text(declared[1].decode() if declared else "").removeprefix("\ufeff")


class _Outline:
    """Builds the tree and the indented text of a document in one pass, without recursion."""

    def __init__(self, text: str, inner: InnerContent, *, cut: bool) -> None:
        self._text, self._inner, self._cut = text, inner, cut
        self.root = TreeNode("", "", Role.STRUCTURE, nests=True, cut=cut, read=lambda: text)
        self.pieces: list[str] = []
        self.broken = False
        self._open: list[tuple[TreeNode, int]] = []
        """Each open element, and where it starts."""
        self._open_names: Counter[str] = Counter()
        self._only_text = False
        """The innermost open element has held nothing but text so far."""
        for token in _TOKEN.finditer(text):
            self._take(token)
        while self._open:
            self._open[-1][0].cut = cut
            self._finish(len(text), "…" if cut else _("not closed"))
            self.broken |= not cut

    def _take(self, token: re.Match[str]) -> None:
        match token.lastgroup:
            case "open":
                self._start(token)
            case "close" if self._open_names[token["closed"]]:
                self._end(token)
            case "text" | "cdata":
                self._characters(token)
            case "close":
                self.broken |= not self._is_cut(token)
                self._other("#", token[0])
            case kind:
                self._other(f"#{kind}", token[0])

    def _is_cut(self, token: re.Match[str]) -> bool:
        return self._cut and token.end() == len(self._text)

    def _add(self, node: TreeNode) -> None:
        (self._open[-1][0] if self._open else self.root).children.append(node)

    def _write(self, text: str, *, same_line: bool = False) -> None:
        self.pieces.append(text if same_line else "\n" + "  " * min(len(self._open), _MAX_INDENT) + text)

    def _other(self, name: str, text: str) -> None:
        self._add(TreeNode(name, text, Role.STRUCTURE))
        self._write(text)
        self._only_text = False

    def _start(self, tag: re.Match[str]) -> None:
        node = TreeNode(tag["opened"], "", Role.STRUCTURE, list(_attributes(tag)), nests=True)
        self._add(node)
        self._write(tag[0].replace("\r\n", "\n"))
        self._open.append((node, tag.start()))
        self._open_names[node.name] += 1
        self._only_text = True
        if tag[0].endswith("/>"):
            self._finish(tag.end())

    def _end(self, tag: re.Match[str]) -> None:
        while self._open[-1][0].name != tag["closed"]:
            self._finish(tag.start(), _("not closed"))
            self.broken |= not self._is_cut(tag)
        same_line = self._only_text
        self._finish(tag.end())
        self._write(tag[0], same_line=same_line)

    def _finish(self, end: int, remark: str = "") -> None:
        """Closes the innermost element. One that holds a single text shows it in its own row."""
        node, start = self._open.pop()
        self._open_names[node.name] -= 1
        texts = [child for child in node.children if child.name == "#text"]
        if self._only_text and len(texts) == 1 and not remark:
            text = node.children.pop()
            node.token, node.role, node.read, node.nests = text.token, text.role, text.read, False
            node.children += text.children
        else:
            node.token, node.read = remark, lambda: self._text[start:end]
        self._only_text = False

    def _characters(self, token: re.Match[str]) -> None:
        sent, cut = token[0], self._is_cut(token)
        if not sent.strip(_BLANKS):
            return
        value = sent if token["inside"] is None else token["inside"]
        documents = self._inner.document(self._open[-1][0].name if self._open else "", value, cut=cut)
        self._add(TreeNode("#text", sent.strip(_BLANKS) + "…" * cut, children=documents, read=lambda: value))
        shown = sent if self._only_text else sent.strip(_BLANKS)
        self._write(shown.replace("\r\n", "\n"), same_line=self._only_text)


def _attributes(tag: re.Match[str]) -> Iterator[TreeNode]:
    for name, quoted in _ATTRIBUTE.findall(tag.string, tag.end("opened"), tag.end()):
        yield TreeNode(
            f"@{name}", quoted, read=partial(str.strip, quoted, quoted[:1] if quoted[:1] in "\"'" else "")
        )
