"""Kotlin, on Java's runtime. Gradle's files are not used."""

from referee.bots.languages.java import JAVA
from referee.bots.languages.language import Language, Recipe, Tool

_BUILD = "kotlinc -J-Xmx1g {sources} -include-runtime -d bot.jar"

LANGUAGE = Language(
    title="Kotlin",
    aliases=("kt",),
    endings=(".kt",),
    tools=(Tool("kotlinc", "kotlin", beside=("kotlin",)), JAVA),
    recipes=(Recipe(("java", "-jar", "bot.jar"), _BUILD, ("kotlinc",)),),
    entry=r"\bfun\s{1,40}main\s{0,40}\(",
    reads=r"System\.`?in\b|\bread(Line|ln\w*) ?\(\)",
    linked=True,
    mixes_with="java",
    registry="maven",
    flush="System.out.flush()",
    log="System.err.println(text)",
)
