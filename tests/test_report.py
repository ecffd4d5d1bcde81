import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import measurements

import phenotree as pt

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x_1$", "../a", 'it\'s, "so"', "北京猿人", "Ω & Ж", "W" * 70]
PROBE = """<script>
const faults = [];
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([name, a], index) => {
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
      faults.push(`${svg.ariaLabel}: ${name} is cut off`);
    for (const [other, b] of texts.slice(0, index))
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1.5
          && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5)
        faults.push(`${svg.ariaLabel}: ${name} overlaps ${other}`);
  });
}
const figures = document.querySelectorAll("svg").length;
document.title = JSON.stringify({faults, figures, scripts: document.scripts.length});
</script>"""


def study(groups, folder):
    table = measurements(groups=groups, size=6, traits=12)
    table["Population"] = table.Population.replace(dict(zip(table.Population.unique(), AWKWARD, strict=False)))
    reference = pt.infer(table, traits="lenA:lenF", bootstrap=0).tree
    return table, pt.infer(table, reference=reference, bootstrap=100, permutations=99, out=folder)


def look(folder):
    """Open the report in a browser, and return what a script finds there."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    page = folder / "probed.html"
    text = re.sub('<meta http-equiv="Content-Security-Policy".*>', "", (folder / "report.html").read_text())
    page.write_text(text.replace("</body>", f"{PROBE}</body>"))
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        browser,
        *flags.split(),
        *as_root,
        f"--user-data-dir={folder / 'browser'}",
        "--window-size=1200,900",
        "--dump-dom",
        page.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))


@pytest.mark.parametrize("groups", [8, 30, 71])
def test_no_label_overlaps_another_in_a_browser(tmp_path, groups):
    study(groups, tmp_path)
    assert look(tmp_path) == {"faults": [], "figures": 6, "scripts": 1}


@pytest.mark.parametrize("command", [pt.key, pt.separability])
def test_other_reports_in_a_browser(tmp_path, command):
    command(study(12, None)[0], out=tmp_path)
    assert look(tmp_path)["faults"] == []


def test_labels_stay_text_and_the_report_stands_alone(tmp_path):
    study(8, tmp_path)
    report = (tmp_path / "report.html").read_text()
    assert "<script" not in report
    assert not re.search(r'(src|href)="(?!data:)', report)
    assert all(
        phrase in report for phrase in ("not by itself a tree of descent", "within groups", "seed 0", pt.__version__)
    )
    drawn = [text.text for text in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")]
    assert all(f"{label} (6)" in drawn for label in AWKWARD[:-1])
    assert (
        set(pt.read_trees(tmp_path / "tree.nwk")[0].labels)
        == set(pt.read_distances(tmp_path / "distances.csv").labels)
        == set(AWKWARD)
    )


def test_a_negative_branch_is_drawn_and_named(tmp_path):
    pt.infer(pt.DistanceMatrix([[0, 1, 1], [1, 0, 4], [1, 4, 0]], "ABC"), out=tmp_path)
    assert "negative length" in (tmp_path / "report.html").read_text()
    assert np.allclose(
        pt.patristic_distances(pt.read_trees(tmp_path / "tree.nwk")[0]).values, [[0, 1, 1], [1, 0, 4], [1, 4, 0]]
    )
