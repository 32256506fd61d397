"""What a file may hold. Each bound is far above a study, and keeps the time and memory in hand."""

MAX_MEGABYTES = 250
MAX_BYTES = MAX_MEGABYTES * 1_000_000
MAX_ROWS = 2_000_000
MAX_LINES = 5_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 1_000
MAX_JSON_DEPTH = 100
MAX_TEXT_LENGTH = 20_000
