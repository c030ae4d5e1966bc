"""Time and memory for loading the largest plans, and for ten copies of one side by side.

python benchmarks/plan_costs.py FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from printing import print_table

LARGEST, ARCHIVE = "dresden-pfitzmann.geojson", "spbstu/IMDFData.zip"
APART = 0.005  # degrees of longitude, which is about 350 m there
LOADERS = {
    "jointnlg": ("import jointnlg.world.plans.site", "jointnlg.load_world(path)"),
    "json and shapely alone": (
        "import json, shapely.geometry",
        "[shapely.geometry.shape(f['geometry']) for f in json.load(open(path))['features']]",
    ),
}
# The peak is read from /proc, because getrusage would count the parent's memory too.
PROGRAM = """
import re, sys, time
{}
path, began = sys.argv[1], time.process_time()
{}
print(time.process_time() - began)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def shifted(coordinates, east):
    if isinstance(coordinates[0], list):
        return [shifted(each, east) for each in coordinates]
    return [coordinates[0] + east, *coordinates[1:]]


def side_by_side(file, copies):
    features = []
    for copy in range(copies):
        for feature in json.loads(file.read_text("utf-8"))["features"]:
            geometry = feature["geometry"]
            geometry["coordinates"] = shifted(geometry["coordinates"], copy * APART)
            feature["id"] = feature["properties"]["id"] = f"{feature['id']}/{copy}"
            features.append(feature)
    return json.dumps({"type": "FeatureCollection", "features": features})


def cost(loader, file):
    """Return a new process's seconds of processor time after its imports, and its peak MB."""
    command = [sys.executable, "-c", PROGRAM.format(*LOADERS[loader]), str(file)]
    seconds, kilobytes = subprocess.check_output(command, text=True).split()
    return float(seconds), int(kilobytes) / 1024


def print_costs(data):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        copies = Path(folder, "ten.geojson")
        copies.write_text(side_by_side(data / LARGEST, 10), "utf-8")
        for loader in LOADERS:
            one, ten = cost(loader, data / LARGEST), cost(loader, copies)
            rows.append((LARGEST, loader, f"{one[0]:.2f}", f"{one[1]:.0f}"))
            figures = f"{ten[0]:.2f} ({ten[0] / one[0]:.1f} times)", f"{ten[1]:.0f}"
            rows.append(("Ten copies of it", loader, *figures))
    seconds, megabytes = cost("jointnlg", data / ARCHIVE)
    rows.append((ARCHIVE, "jointnlg", f"{seconds:.2f}", f"{megabytes:.0f}"))
    print_table("Loading", ("Plan", "Loaded by", "Seconds", "Peak MB"), rows)


if __name__ == "__main__":
    print_costs(Path(sys.argv[1]))
