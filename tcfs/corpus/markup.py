"""Web pages as the text that a reader sees."""

import re

_INVISIBLE = ["script", "style", "template", "noscript"]
_BLOCKS = (
    "address,article,aside,blockquote,br,caption,dd,details,div,dl,dt,fieldset,figcaption,figure,"
    "footer,form,h1,h2,h3,h4,h5,h6,header,hr,li,main,nav,ol,option,p,pre,section,summary,table,"
    "td,th,title,tr,ul"
)
_TAG = re.compile(
    rf"</?(?:{_BLOCKS.replace(',', '|')}|html|body|a|b|i|em|font|img|span|strong)"
    r"(?:\s[^<>]{0,500})?/?>|<!doctype html",
    re.IGNORECASE,
)


def looks_like_html(text: str) -> bool:
    """Whether the opening of a text holds more than one HTML tag."""
    return len(_TAG.findall(text, 0, 5_000)) > 1


def visible_text(html: str) -> str:
    """The text without tags, scripts and styles, each block on a line of its own."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    page.strip_tags(_INVISIBLE)
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    text = page.root.text() if page.root else ""
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
