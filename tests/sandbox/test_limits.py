"""Ordinary runtimes fit the default limits, and hogs do not."""

import sys

import pytest
from msgspec.structs import replace

from referee.bots.entries.field import read_bot
from referee.bots.languages.settings import LanguageSettings
from referee.sandbox.limits import MB, Limits
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, ISOLATING, PATIENT, bot_from, builder, faults, play
from tests.support.tools import need

TOOLS = {"honest": [], "javascript": ["node"], "java": ["java", "javac"], "c": ["cc"]}


def entrant(builds, argument):
    return read_bot(str(argument), lambda source: builds.add_source(source.digest, source.archive))


@pytest.mark.parametrize("sample", TOOLS)
@pytest.mark.parametrize("sandbox", ISOLATING)
def test_runtimes_work_under_the_default_limits(sandbox, sample):
    need(*TOOLS[sample])
    builds = builder(sandbox)
    if sandbox == "docker":  # one image serves all, since it borrows this machine's programs
        image = builds.host.languages["python"]
        builds = builder(sandbox, languages=dict.fromkeys(("python", *TOOLS), image))
    result = play(builds, entrant(builds, f"sample:{sample}"), games=3, limits=Limits())
    assert not faults(result)
    assert result.tallies[0].decisions > 50


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_numpy_comes_from_the_interpreter_that_the_config_names(sandbox, tmp_path):
    code = "import numpy, plain\nnumpy.ones((300, 300)) @ numpy.ones((300, 300))\nplain.run()"
    write_folder(tmp_path, {"bot.py": code, "plain.py": (BAD_BOTS / "plain.py").read_text()})
    builds = builder(sandbox, languages={"python": LanguageSettings(tool=sys.executable)})
    assert not faults(play(builds, entrant(builds, tmp_path), limits=Limits()))


HOGS = {
    "bot.c": """
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        char *volatile held;
        int main(void) { held = malloc(200 << 20); memset(held, 1, 200 << 20); sleep(2); }""",
    "bot.js": "const held = Array.from({length: 200}, () => Array(131072).fill(0.5))",
    "Bot.java": """
        class Bot { public static void main(String[] arguments) {
            byte[][] held = new byte[200][1 << 20];
        } }""",
}


@pytest.mark.parametrize(("file", "tool"), list(zip(HOGS, ("cc", "node", "javac"), strict=True)))
def test_a_memory_hog_in_any_language_is_told_the_limit(file, tool, tmp_path):
    need(tool)
    builds = builder()
    hog = entrant(builds, write_folder(tmp_path, {file: HOGS[file]}))
    (fault,) = faults(play(builds, hog, limits=replace(PATIENT, memory=96 * MB)))
    assert fault.kind == "resource" and "memory limit of 96 MB" in fault.message


DISK_HOGS = {
    "one_file": "open(os.environ['TMPDIR'] + '/big', 'wb').write(bytes(8 << 20))",
    "nameless_files": "held = [tempfile.TemporaryFile() for _ in range(8)]\n"
    "for file in held: file.write(bytes(1 << 20))",
    "empty_files": "for n in range(3000): open(f'{os.environ[\"TMPDIR\"]}/{n}', 'w').close()",
}


@pytest.mark.parametrize("how", DISK_HOGS)
@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_the_disk_limit_cannot_be_dodged(sandbox, how, tmp_path):
    builds = builder(sandbox)
    write_folder(
        tmp_path, {"bot.py": f"import os, tempfile, time\n{DISK_HOGS[how]}\ntime.sleep(20)"}
    )
    hog = bot_from(builds, tmp_path, "python3", "bot.py")
    (fault,) = faults(play(builds, hog, limits=replace(PATIENT, disk=4 * MB)))
    assert "disk limit of 4 MB" in fault.message
    if (sandbox, how) != ("bubblewrap", "nameless_files"):  # refused, it takes them with it
        assert fault.kind == "resource"
