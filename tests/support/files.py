import csv
import io

from models_core.files.source import UserFile

# In every system's name, and nowhere in a text.
MARK = "zq7mark"


def csv_bytes(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def csv_file(rows, name="file.csv"):
    return UserFile(name, csv_bytes(rows))


def response_rows(posts=3):
    """Two systems that share one text, so a post's pool has four."""
    rows = [("post", "system", "response")]
    for number in range(posts):
        post = f"第{number}个帖子"
        rows += [(post, f"{MARK}-a", text) for text in ("我不知道", f"甲{number}", f"乙{number}")]
        rows += [(post, f"{MARK}-b", text) for text in (f"丙{number}", "我不知道")]
    return rows
