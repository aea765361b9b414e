import io

import pytest

from coref_components.common.files import read_stream, stream_lines

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text", ["“My\nfiancé…”", "“CAFÉ”", "naïve", "€5", "<meta charset='koi8-r'>é"]
)
def test_each_encoding_reads_right(text, encoding, caplog):
    def opened():
        return io.BufferedReader(io.BytesIO(text.encode(encoding)))

    assert read_stream(opened(), "a") == text
    assert list(stream_lines(opened(), "a")) == text.splitlines(keepends=True)
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252")


def test_one_foreign_line_does_not_garble_a_stream_of_utf_8(caplog):
    data = "✓ done\n".encode() + "café\n".encode("cp1252") + "→ next".encode()
    lines = list(stream_lines(io.BufferedReader(io.BytesIO(data)), "a"))
    assert lines == ["✓ done\n", "café\n", "→ next"] and "a, line 2: not UTF-8" in caplog.text
