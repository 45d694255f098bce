"""The plain rule: the main file is at the top, and is built with the files beside it.

Stored matches are named by the commands that this rule gives, so they must stay exactly as they
are. It knows only the languages that have `plain_endings`; all else belongs in `projects`.
"""

import posixpath
import re
import shlex
from dataclasses import replace

from referee.bots.entries.source import is_program, is_script
from referee.bots.languages.known import Languages
from referee.bots.languages.language import fill
from referee.bots.recognition.ways import (
    MAIN_STEMS,
    Files,
    Way,
    is_wrapper,
    language_of_commands,
    language_of_file,
    language_of_script,
    only_language,
    stem,
    undecided,
)
from referee.errors import SubmissionError

_SIGNS_OF_MAIN = (re.compile(rb"\bmain ?\(|__main__"), re.compile(rb"\bstdin\b|\binput\("))
_JAVA_PACKAGE = re.compile(rb"^package +([\w.]{1,200}) *;", re.M)
_JAVA_CLASS = re.compile(rb"^public (?:final )?class (\w{1,200})[\s{]", re.M)
_NOT_PROGRAMS = (".o", ".so", ".dylib", ".node")


def plain_languages(languages: Languages) -> Languages:
    return {
        key: replace(language, endings=language.plain_endings)
        for key, language in languages.items()
        if language.plain_endings
    }


class PlainRule:
    def __init__(self, files: Files, languages: Languages) -> None:
        self._files = files
        self._languages = plain_languages(languages)

    def read(self, language: str | None, build: str | None, run: tuple[str, ...]) -> Way | None:
        """What was given, with the rest filled in. Raises SubmissionError if files tie."""
        files, languages = self._files, self._languages
        run = self._with_own_program(run, build)
        language = (
            language
            or language_of_commands(build, run, languages)
            or language_of_script(run, files, languages)
        )
        try:
            default = self._default(language)
        except SubmissionError:
            if not run:
                raise
            default = None
        if default is None and not run:
            return None
        default = default or Way(only_language(files, languages))
        # The usual build is no use to a command that starts something else altogether.
        if build is None and (not run or run[:1] == default.run[:1] or is_wrapper(run, files)):
            build = default.build
        language = language or default.language
        if not run:
            return replace(default, language=language, build=build or None)
        named = [name for word in run if (name := posixpath.normpath(word)) in files]
        main = named[0] if named else default.main if build and build == default.build else ""
        return Way(language, build or None, run, main)

    def _with_own_program(self, run: tuple[str, ...], build: str | None) -> tuple[str, ...]:
        """Spell a program among the files as `./NAME`, so that it is not sought on PATH."""
        if not run or any(run[0] in each.programs for each in self._languages.values()):
            return run
        name = posixpath.normpath(run[0])
        if name in self._files:
            return (*self._start(name), *run[1:])
        outputs = re.findall(r"-o +(?:\./)?(\S+)", build or "")
        if name in outputs or (name == "bot" and build != ""):
            return (posixpath.join(".", name), *run[1:])
        return run

    def _start(self, name: str) -> tuple[str, ...]:
        """The command that starts a file which needs no build."""
        if not is_program(self._files[name].content):
            language = language_of_file(name, self._languages)
            if language and not self._languages[language].plain_build:
                return self._usual_commands(name, language).run
            if name.endswith(".sh"):
                return ("sh", f"./{name}")
            if name.endswith(".jar"):
                return ("java", "-jar", f"./{name}")
        return (f"./{name}",)

    def _default(self, language: str | None) -> Way | None:
        files, languages = self._files, self._languages
        top = [name for name in files if "/" not in name and not name.startswith(".")]
        written_in = {name: key for name in top if (key := language_of_file(name, languages))}
        ready = [
            name
            for name in top
            if (files[name].runnable or name.endswith(".jar"))
            and name not in written_in
            and not name.endswith(_NOT_PROGRAMS)
        ]
        sources = [name for name, key in written_in.items() if language in (None, key)]
        scripts = [name for name in ready if is_script(files[name].content) or name.endswith(".sh")]

        # Source goes before a binary, which may be stale or made for another machine.
        candidates = _well_named(sources) or _well_named(scripts) or sources
        candidates = candidates or _well_named(ready) or ready
        if not candidates:
            return None
        main = self._choose(candidates)
        if main in sources:
            return self._usual_commands(main, written_in[main])
        run = self._start(main)
        language = language_of_commands(None, run, languages)
        language = language or language_of_script(run, files, languages)
        if main.endswith(".sh"):  # it only starts the bot proper
            language = only_language(files, languages)
        return Way(language, None, run, main, main)

    def _choose(self, candidates: list[str]) -> str:
        language = only_language(candidates, self._languages)
        if language:
            for sign in _SIGNS_OF_MAIN:
                marked = [name for name in candidates if sign.search(self._files[name].content)]
                candidates = marked or candidates
        if len(candidates) == 1 or (language and _well_named(candidates)):
            return candidates[0]
        raise SubmissionError(undecided(candidates))

    def _usual_commands(self, main: str, key: str) -> Way:
        language = self._languages[key]
        path = f"./{main}" if main.startswith(("-", "@")) else main
        words = {"main": path, "stem": stem(main), "ending": posixpath.splitext(main)[1]}
        quoted = {name: shlex.quote(word) for name, word in words.items()}
        build = language.plain_build and fill(language.plain_build, quoted)
        if key == "java":
            # Uploads get renamed, but javac wants a public class in a file of the same name.
            content = self._files[main].content
            public = _JAVA_CLASS.search(content)
            if public and (name := public[1].decode()) != words["stem"]:
                build = f"mv {quoted['main']} {name}.java && {build}"
                words["stem"] = name
            if package := _JAVA_PACKAGE.search(content):
                words["stem"] = f"{package[1].decode()}.{words['stem']}"
            words["path"] = "classes"
        run = tuple(fill(word, words) for word in language.recipes[0].run)
        return Way(key, build, run, main, main)


def _well_named(names: list[str]) -> list[str]:
    return [name for word in MAIN_STEMS for name in names if stem(name).lower() == word]
