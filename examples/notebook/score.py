"""Sends a data frame to scorebook, and reads its rows back. It needs pandas, and scorebook on the PATH."""

import io
import subprocess
import tempfile

import pandas as pd

forecasts = pd.DataFrame({
    "question": ["rain", "rain", "snow"],
    "forecaster": "model",
    "issued_at": ["2025-01-01", "2025-01-02", "2025-01-02"],
    "probability": [0.5, 0.8, 0.3],
    "outcome": [1, 1, 0],
})

with tempfile.TemporaryDirectory() as folder:
    scorebook = ["scorebook", "--store", f"{folder}/notebook.book"]
    subprocess.run([*scorebook, "import", "-"], input=forecasts.to_csv(index=False).encode(), check=True)
    written = subprocess.check_output([*scorebook, "rows", "--lenient", "--pick", "latest"])

rows = pd.read_csv(io.BytesIO(written), dtype={"question": str, "forecaster": str})
print(rows[rows.picked].groupby("forecaster").loss.mean())
