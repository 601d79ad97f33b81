"""Each default size limit refuses its input with little memory to spare."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SPARE_BYTES = 400_000_000
UNDER_A_CAP = f"""
import json, resource, sys
import numpy as np, psutil, pyarrow.parquet
from lefa import MajorityClassifier, read_table
from lefa.reporting.pieces import read_pieces

def refusal(action):
    try:
        action()
    except ValueError as error:
        return str(error)

def fit(n_classes, n_targets):
    labels = np.arange(2 * n_classes).repeat(n_targets).reshape(-1, n_targets) // 2
    MajorityClassifier().fit(labels, labels)

READING = dict(dialect={{}}, targets=["y"], ignore=[], missing=None, columns={{}})
cap = psutil.Process().memory_info().vms + {SPARE_BYTES}
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
found = {{path: refusal(lambda: read_table(path, "y")) for path in sys.argv[1:]}}
for path in [path for path in sys.argv[1:] if path.startswith("expansion")]:
    found[path + " in pieces"] = refusal(lambda: next(read_pieces(path, READING)))
found |= {{"classes": refusal(lambda: fit(1001, 1)), "total_classes": refusal(lambda: fit(1000, 6))}}
print(json.dumps(found))
"""


def write_files_that_expand(folder):
    repeated = pa.DictionaryArray.from_arrays([0, 1] * 10_000, ["x" * 500_000, "y" * 500_000])
    listed = pa.ListArray.from_arrays([0, 20_000], repeated)
    for name, column in {"text": repeated, "list": listed}.items():
        options = {"store_schema": False, "compression": "zstd"}
        pq.write_table(pa.table({"y": column}), folder / f"expansion.{name}.parquet", **options)
    delta = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "compression": "zstd"}
    prefixes = pa.table({"y": pa.chunked_array([["x" * 100_000] * 100] * 20)})
    pq.write_table(prefixes, folder / "expansion.delta.parquet", **delta)

    table = 'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"'
    cell = '<t:table-cell t:number-columns-repeated="16000"><p>x</p></t:table-cell>'
    sheet = f'<t:table {table}><t:table-row t:number-rows-repeated="6000">{cell}</t:table-row></t:table>'
    with zipfile.ZipFile(folder / "expansion.ods", "w") as archive:
        archive.writestr("META-INF/manifest.xml", "")
        archive.writestr("content.xml", sheet)
    with zipfile.ZipFile(folder / "expansion.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", "")
        with archive.open("xl/worksheets/sheet1.xml", "w") as part:
            part.writelines([b"<worksheet><sheetData><row>", *[b"<c/>" * 1_000_000] * 30])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_each_default_limit_is_refused_under_a_memory_cap(tmp_path):
    rows = (b"0," * 999 + b"0\n") * 1000  # a million cells
    files = {
        "cells.csv.gz": gzip.compress(rows) * 960,
        "cells.csv": (b"," * 999 + b"\n") * 80_001,
        "rows.csv.gz": gzip.compress(b"0\n" * 1_000_000) * 90,
        "rows.csv": b"0\n" * 10_000_002,
        "columns.csv.gz": gzip.compress(b"x," * 100_001),
        "columns.csv": b"x," * 100_001,
        "file_bytes.csv.gz": gzip.compress(b"x" * 10_000_000) * 151,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "file_bytes.csv").open("wb") as file:
        file.truncate(1_500_000_001)
    with zipfile.ZipFile(tmp_path / "cells.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(tmp_path / "cells.csv", "table.csv")
    pq.write_table(pa.table({"y": pa.nulls(10_000_001)}), tmp_path / "rows.parquet")
    write_files_that_expand(tmp_path)

    names = [path.name for path in tmp_path.iterdir()]
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *names], cwd=tmp_path, capture_output=True, text=True
    )
    (tmp_path / "cells.csv").unlink()
    assert done.returncode == 0, done.stderr
    for name, message in json.loads(done.stdout).items():
        assert f"LEFA_MAX_{name.split('.')[0].upper()}." in message, name
