"""Java. A Maven project is compiled as a tree of sources is: with javac alone."""

import posixpath
import re
import shlex
from dataclasses import replace

from referee.bots.languages.common.files import as_argument, folder_of, stem
from referee.bots.languages.common.project_files import read_project_file
from referee.bots.languages.common.recipes import commands_for, follow, source_sets, spell
from referee.bots.languages.common.tree import Tree, the_one
from referee.bots.languages.language import Commands, Language, Recipe, Tool
from referee.failures import Code

JAVA = Tool(
    "java",
    "default-jdk-headless",
    beside=("javac",),
    question=("-XshowSettings:properties", "-version"),
    answer=r"java\.home = (?P<root>/.+)",
    settings=("/etc/java*", "/etc/crypto-policies"),
)
_RECIPE = Recipe(
    ("java", "-cp", "{path}", "{name}"), "javac {options} -d classes {files}", ("javac",)
)

_POM = "pom.xml"
_FETCHED = ".packages/java/*"  # where a Maven project's dependencies are put
_RESOURCES = "src/main/resources"
_PACKAGE = re.compile(r"^[ \t]*package\s{1,9}([\w.]{1,200}) *;", re.M)
_PUBLIC_TYPE = re.compile(
    r"^public (?:(?:final|abstract|sealed) ){0,2}(?:class|interface|enum|record) (\w{1,200})", re.M
)
_TYPE = re.compile(r"^(?:(?:public|final|abstract) ){0,3}(?:class|enum|record) (\w{1,200})", re.M)
_MAIN_CLASS = re.compile(r"<(?:[\w.]{1,20}\.)?main\.?[Cc]lass>\s*([\w.]{1,200})\s*<")


def _read_maven(tree: Tree) -> list[Commands]:
    if _POM not in tree.files:
        return []
    pom = read_project_file(tree, _POM)
    mains = {_main_class(tree, n): n for n in sorted(tree.starters) if tree.sources[n] == "java"}
    named = next((mains[name] for name in _MAIN_CLASS.findall(pom) if name in mains), None)
    main = named or the_one(tree.likeliest("java", "kotlin"))
    if main is None:
        return []
    found = commands_for(tree, main)
    return [replace(each, main=_POM, guessed=None if named else main) for each in found]


def _read_files(tree: Tree, main: str) -> list[Commands]:
    return [_compile(tree, main, linked) for linked in source_sets(tree, main)]


def _compile(tree: Tree, main: str, linked: list[str]) -> Commands:
    # Of two files that declare one class, the main file counts, or the one that is named after it.
    candidates = [name for name in linked if stem(name) != "module-info"]
    candidates.sort(key=lambda name: (name != main, _proper_name(tree, name) != name))
    classes: dict[tuple[str, str], str] = {}
    for name in candidates:
        classes.setdefault((_package(tree, name), stem(_proper_name(tree, name))), name)
    names = sorted(classes.values())

    steps = [step for name in names for step in _renaming(tree, name)]
    jars = sorted({f"{folder_of(name)}/*" for name in tree.own(".jar") if "wrapper" not in name})
    jars += [_FETCHED] if _POM in tree.files else []
    options = ["-encoding", "UTF-8"]
    options += ["-cp", as_argument(":".join(jars))] if jars else []
    javac = follow(
        _RECIPE,
        tree,
        main,
        names,
        options=shlex.join(options),
        files=spell(tree, (_proper_name(tree, name) for name in names)),
        path=":".join(["classes", *_data(tree, main), *jars]),
        name=_main_class(tree, main),
    )
    steps.append(javac.build or "")
    if any(name.startswith(f"{_RESOURCES}/") for name in tree.files):
        steps.append(f"cp -R {_RESOURCES}/. classes")
    return replace(javac, build=" && ".join(steps))


def _renaming(tree: Tree, name: str) -> list[str]:
    """javac refuses a public class in a file of another name."""
    written, proper = (shlex.quote(as_argument(n)) for n in (name, _proper_name(tree, name)))
    return [f"mv {written} {proper}"] if written != proper else []


def _proper_name(tree: Tree, name: str) -> str:
    public = _PUBLIC_TYPE.findall(tree.code(name))
    if not public or stem(name) in public:
        return name
    return posixpath.join(posixpath.dirname(name), f"{public[0]}.java")


def _package(tree: Tree, name: str) -> str:
    found = _PACKAGE.search(tree.code(name))
    return found[1] if found else ""


def _main_class(tree: Tree, name: str) -> str:
    code = tree.code(name)
    entry = re.search(LANGUAGE.entry, code)
    around = _TYPE.findall(code[: entry.start()] if entry else code)
    return ".".join(filter(None, (_package(tree, name), around[-1] if around else stem(name))))


def _data(tree: Tree, main: str) -> list[str]:
    """The root of the packages, if files lie among them that `getResource` may ask for."""
    inner = _package(tree, main).replace(".", "/")
    root = folder_of(main).removesuffix(inner).rstrip("/") or "."
    prefix = "" if root == "." else f"{root}/"
    has_data = any(name.startswith(prefix) and not name.endswith(".java") for name in tree.files)
    return [root] if has_data and _POM not in tree.files else []


LANGUAGE = Language(
    title="Java",
    endings=(".java",),
    tools=(JAVA,),
    recipes=(_RECIPE,),
    image="eclipse-temurin:21",
    template="java",
    variables={
        # Java sizes its heap from the host's memory unless it is told.
        "JAVA_TOOL_OPTIONS": "-Xmx{heap}m -XX:ActiveProcessorCount=1 -XX:-UsePerfData"
        ' "-Djava.io.tmpdir={scratch}"'
    },
    entry=r"\bvoid\s{1,40}main\s{0,40}\(",
    reads=r"System\.in\b|\breadln\(",
    linked=True,
    mixes_with="kotlin",
    refuses=("mark", "ansi"),
    project_files=(_POM,),
    read_project=_read_maven,
    read_files=_read_files,
    registry="maven",
    flush="System.out.flush()",
    log="System.err.println(text)",
    failures={
        r"illegal character: '\\ufeff'": Code.BYTE_ORDER_MARK,
        r"unmappable character .{0,20}for encoding UTF-?8": Code.NOT_UTF_8,
    },
)
