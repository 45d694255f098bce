"""Java's jars. Maven runs one plugin of its own, and never those of a submission."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from referee.bots.dependencies import maven_manifests
from referee.bots.dependencies.fetcher import Fetcher
from referee.bots.dependencies.manifests import Files, Needs
from referee.bots.dependencies.maven_manifests import BOM, read_xml
from referee.bots.dependencies.packages import Package
from referee.bots.dependencies.registry import Packages, Registry, link_into, with_variables
from referee.bots.dependencies.resolution import foreign
from referee.errors import HostError
from referee.sandbox.base import Launch

_JARS = ".packages/java"
_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.5.0"
_ELSEWHERE = "referee-elsewhere"
_LISTED = r"(?m)^\s+([\w.-]+:[\w.-]+):([\w-]+)(?::([\w.-]+))?:([\w.+-]+):(compile|runtime|system)\b"
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>referee</groupId><artifactId>packages</artifactId><version>0</version>
<dependencyManagement><dependencies>{}</dependencies></dependencyManagement>
<dependencies>{}</dependencies></project>
"""
_ALONE = (
    "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
)


class Maven(Registry):
    language = "java"
    endings = (".java", ".kt")
    tool = "mvn"
    example = "com.google.code.gson:gson:2.10.1"
    unreachable = r"Could not transfer|Plugin org\.apache\.maven\S+ or one of its dependencies"
    unsatisfiable = r"Could not find artifact|No versions available|Failed to resolve version"
    # Since 3.8.1 Maven has a mirror of its own, before ours, that blocks what is not encrypted.
    foreign = (
        r"Could not transfer \w+ ([\w.-]+:[\w.-]+)\S* "
        rf"from/to ({_ELSEWHERE}|maven-default-http-blocker)"
    )
    missing = r"package \S+ does not exist|[Uu]nresolved reference"

    def parse(self, written: str) -> Package:
        return maven_manifests.parse(written)

    def spell(self, package: Package) -> str:
        return ":".join((package.name, package.version, *package.features)).rstrip(":")

    def read(self, files: Files, needs: Needs) -> None:
        maven_manifests.read(files, needs)

    def resolve(self, wanted: Packages, fetcher: Fetcher) -> list[Package]:
        imported = "<type>pom</type><scope>import</scope>"
        boms = [_element(item, imported) for item in wanted if item.features == (BOM,)]
        jars = [
            _element(item, "", managed=bool(boms)) for item in wanted if item.features != (BOM,)
        ]
        _mvn(fetcher, _POM.format("".join(boms), "".join(jars)), "list", "-DoutputFile=pins.txt")
        pins = []
        listed = (fetcher.folder / "pins.txt").read_text(errors="replace")
        for name, kind, classifier, version, scope in re.findall(_LISTED, listed):
            if scope == "system":  # a file of this machine's, at a path of a stranger's choice
                raise foreign(name)
            if kind == "jar":
                features = (classifier,) if classifier else ()
                pins.append(Package(self.language, name, version, features))
        return pins

    def install(self, pins: Packages, fetcher: Fetcher, folder: Path) -> None:
        pom = _POM.format("", "".join(_element(pin, _ALONE) for pin in pins))
        options = (f"-DoutputDirectory={folder}", "-Dmdep.prependGroupId=true")
        _mvn(fetcher, pom, "copy-dependencies", *options)

    def attach(self, launch: Launch, folders: Sequence[Path], files: Files) -> Launch:
        """Also for commands that do not name the jars, as those of loose Java files do not."""
        words = list(launch.command)
        for index, word in enumerate(words[:-1]):
            if word in ("-cp", "-classpath") and _JARS not in words[index + 1]:
                words[index + 1] += f":{_JARS}/*"
        launch = replace(super().attach(launch, folders, files), command=tuple(words))
        return with_variables(launch, CLASSPATH=f".{os.pathsep}{_JARS}/*")

    def link(self, build: Path, folders: Sequence[Path]) -> None:
        """A class path has no order here, so two versions of one jar must not meet."""
        linked: set[str] = set()
        for folder in folders:
            jars = {jar: re.split(r"-\d", jar.name)[0] for jar in folder.glob("*.jar")}
            for jar, name in jars.items():
                if name not in linked:
                    link_into(build, f"{_JARS}/{jar.name}", jar)
            linked.update(jars.values())

    def narrowed(self, wanted: Package, pins: Packages) -> Package:
        return wanted if wanted.version[:1].isdigit() else super().narrowed(wanted, pins)

    def published(self, wanted: Packages, pins: Packages) -> list[str]:
        return list(map(self.spell, pins or wanted))


def _element(package: Package, rest: str, *, managed: bool = False) -> str:
    group, artifact = package.name.split(":")
    tags = {"groupId": group, "artifactId": artifact}
    if package.version or not managed:
        tags["version"] = package.version or "RELEASE"
    if package.features not in ((), (BOM,)):
        tags["classifier"] = package.features[0]
    inside = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items())
    return f"<dependency>{inside}{rest}</dependency>"


def _mvn(fetcher: Fetcher, pom: str, goal: str, *options: str) -> None:
    mvn = fetcher.tool("mvn")
    moved = re.search(r"-Duser\.home=(\S+)", os.environ.get("MAVEN_OPTS", ""))
    own = Path(moved[1] if moved else os.path.expanduser("~"), ".m2/settings.xml")
    shared = Path(mvn).resolve().parent.parent / "conf/settings.xml"
    fetcher.write("pom.xml", pom)
    fetcher.write("settings.xml", _with_dead_end(_read_settings(shared), _read_settings(own)))
    (fetcher.folder / ".mvn").mkdir(exist_ok=True)  # or it would obey a project around the cache
    fetcher.run(
        *(mvn, "--batch-mode", "--quiet", "--update-snapshots", "--global-settings=settings.xml"),
        *([f"--settings={own}"] if own.exists() else []),
        # The organiser's own local repository may hold a model solution.
        f"-Dmaven.repo.local={fetcher.folder}/repository",
        *(f"{_PLUGIN}:{goal}", *options),
    )


def _with_dead_end(shared: Element, own: Element) -> str:
    """The `shared` settings, with a mirror that blocks every repository that only a POM names."""
    known = ["central"] + [
        (name.text or "").strip()
        for settings in (shared, own)
        for name in settings.iterfind("profiles/profile/*/*/id")
    ]
    mirrors = shared.find("mirrors")
    mirror = SubElement(SubElement(shared, "mirrors") if mirrors is None else mirrors, "mirror")
    others = ",".join([*(f"!{name}" for name in known), "*"])
    dead_end = {"id": _ELSEWHERE, "mirrorOf": others, "url": "file:///dev/null", "blocked": "true"}
    for tag, value in dead_end.items():
        SubElement(mirror, tag).text = value
    shared.attrib.clear()
    return tostring(shared, encoding="unicode")


def _read_settings(path: Path) -> Element:
    try:
        return read_xml(path.read_bytes()) if path.exists() else Element("settings")
    except (OSError, ValueError, ParseError) as error:
        raise HostError(f"Cannot read {path}: {error}") from None


REGISTRY = Maven()
