"""Shell scripts, which more often start a bot than are one."""

from referee.bots.languages.language import Language, Recipe, Tool

LANGUAGE = Language(
    title="Shell",
    aliases=("sh", "bash"),
    endings=(".sh", ".bash"),
    tools=(Tool("bash", "bash"),),
    commands=("sh",),
    recipes=(Recipe(("bash", "{main}")),),
    image="debian:12-slim",
    reads=r"\bread -r\b|\bwhile (IFS=\S* )?read\b",
    tool_files=r"gradlew|mvnw|configure|bin/setup"
    r"|(setup|install|build|compile|clean|(run_?)?tests?)\.sh",
    starts_others=True,
    flush='echo "$reply"',
    log='echo "$text" >&2',
)
