"""Text that is already cut at spaces, with or without ICTCLAS marks: `[中国/ns 政府/n]nt`."""

from tcfs.analysis.characters import DIGIT, LATIN, LINE_END, SPACE
from tcfs.analysis.spans import Spans, Text, emit, kind_at
from tcfs.arrays.kernels import kernel, step

SLASH, OPEN_BRACKET, CLOSE_BRACKET = map(ord, "/[]")


@kernel
def cut_at_spaces(text: Text, spans: Spans) -> int:
    count = 0
    for document in range(len(text.bounds) - 1):
        at, last = text.bounds[document], text.bounds[document + 1]
        tagged = is_tagged(text, at, last)
        while at < last:
            start, at = at, token_end(text, at, last)
            end = tag_start(text, start, at) if tagged else at
            if tagged and end > start + 1 and text.points[start] == OPEN_BRACKET:
                start += 1
            count = emit(spans, count, start, end)
        spans.offsets[document + 1] = count
    return count


@step
def is_blank(text: Text, at: int) -> bool:
    return LINE_END <= kind_at(text, at) <= SPACE


@step
def token_end(text: Text, at: int, last: int) -> int:
    end = at + 1
    while end < last and not is_blank(text, at) and not is_blank(text, end):
        end += 1
    return end


@step
def tag_start(text: Text, start: int, end: int) -> int:
    """Where the token's `/tag` begins, or its end if it has none."""
    at = end - 1
    while at > start and (DIGIT <= kind_at(text, at) <= LATIN or text.points[at] == CLOSE_BRACKET):
        at -= 1
    found = start < at < end - 1 and text.points[at] == SLASH and kind_at(text, at + 1) == LATIN
    return at if found else end


@step
def is_tagged(text: Text, at: int, last: int) -> bool:
    """Whether most tokens carry a tag. In other text, `km/h` and `and/or` are words."""
    lead = 0
    while at < last:
        end = token_end(text, at, last)
        if not is_blank(text, at):
            lead += 1 if tag_start(text, at, end) < end else -1
        at = end
    return lead > 0
