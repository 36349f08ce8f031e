"""What tcfs refuses. Each limit is far above real use; the inputs page of the manual lists them."""

DOCUMENT_CHARACTERS = 20_000_000
TERM_CHARACTERS = 255
QUERY_CHARACTERS = 20_000
QUERY_DEPTH = 50
FORMULA_CHARACTERS = 1_000

# An archive or compressed table may expand to this many times its size, or to the floor.
EXPANSION_RATIO = 200
EXPANSION_FLOOR_BYTES = 1 << 30
