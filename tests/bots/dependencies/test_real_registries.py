"""Whole contests, with the Python and npm registries that this machine is set up for."""

import json

import pytest

from tests.support.cli import referee, run_tournament
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS
from tests.support.tools import need

pytestmark = pytest.mark.slow

PLAIN = (BAD_BOTS / "plain.py").read_text()
TYPED = """import * as readline from "readline";
import first from "lodash/first";

readline.createInterface({ input: process.stdin }).on("line", (line: string) => {
  const { type, id, hand, claims } = JSON.parse(line);
  if (type === "bye") process.exit(0);
  const move = type === "play" && { action: "play", claim: first(claims), cards: [first(hand)] };
  console.log(JSON.stringify({ id, action: "accept", ...move }));
});
"""


def test_a_contest_with_packages_and_a_check_under_its_published_terms(tmp_path):
    need("node", "npm")
    manifest = {"devDependencies": {"typescript": "5.4.5", "@types/node": "20.11.30"}}
    options = {"module": "commonjs", "esModuleInterop": True, "skipLibCheck": True}
    field = {
        "provided": {"bot.py": f"import sortedcontainers\n{PLAIN}"},
        "listed": {
            "bot.py": f"import msgspec\n{PLAIN}",
            "requirements.txt": "msgspec==0.19.0\r\n".encode("utf-16"),
        },
        "typed": {
            "bot.ts": TYPED,
            "package.json": json.dumps(manifest),
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "bot.yaml": "build: node_modules/.bin/tsc\nrun: node bot.js",
        },
    }
    bots = [write_folder(tmp_path / name, files) for name, files in field.items()]
    provided = {"python": ["sortedcontainers<=2.4.0"], "javascript": ["lodash@<=4.17.21"]}
    board, _ = run_tournament(tmp_path, bots, packages=provided, fetch_dependencies=True)
    assert {bot["name"]: bot["faults"] for bot in board["bots"]} == dict.fromkeys(field, 0)

    referee("report", tmp_path / "out")
    terms = next((tmp_path / "out").rglob("contest.yaml"))
    for line in ("sortedcontainers==2.4.0", "lodash@4.17.21", "fetch_dependencies: true"):
        assert line in terms.read_text()
    for bot in bots[:2]:
        referee("check", bot, "--config", terms)
