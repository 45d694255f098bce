"""pom.xml. A package is `group:artifact`, and its one feature a classifier, or `BOM`."""

import re
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from referee.bots.dependencies.manifests import FOREIGN, Files, Needs
from referee.bots.dependencies.packages import Package

BOM = "bom"  # it has no jar, and gives the versions that others leave out

_WORD = r"\w[\w.-]{0,100}"
_VERSION = r"\w[\w.+-]*"
_RANGE = rf"[\[(](?:{_VERSION})?(?:,(?:{_VERSION})?)?[\])]"
_WRITTEN = rf"({_WORD}:{_WORD})(?::({_VERSION}|{_RANGE}(?:,{_RANGE})*)?(?::({_WORD}))?)?"
_LONGEST = 200  # it becomes the name of a file, and Maven blames the registry if it cannot


def parse(written: str) -> Package:
    found = len(written) <= _LONGEST and re.fullmatch(_WRITTEN, written, re.ASCII)
    if not found or ".." in written:
        raise ValueError("expected the likes of com.google.code.gson:gson:2.10.1")
    return Package("java", found[1], found[2] or "", (found[3],) if found[3] else ())


def read_xml(content: str | bytes) -> Element:
    """Without namespaces, which files have or lack as they please."""
    root = fromstring(content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def read(files: Files, needs: Needs) -> None:
    poms = {}
    for name in files.called(r"pom\.xml"):
        with needs.reading(name):
            poms[name] = read_xml(files.text(name).strip())
    own = {pom.findtext("artifactId", "").strip() for pom in poms.values()}
    # From the top down, so that a module has what its parent defines.
    properties: dict[str, str] = {}
    managed: dict[str, tuple[str, str]] = {}

    def value(element: Element, tag: str) -> str:
        found = element.findtext(tag, "")
        for _ in range(5):
            found = re.sub(r"\$\{(.*?)\}", lambda key: properties.get(key[1], key[0]), found[:200])
        return found.strip()

    def name_of(element: Element) -> str:
        return f"{value(element, 'groupId')}:{value(element, 'artifactId')}"

    for pom in poms.values():
        properties |= {item.tag: (item.text or "")[:200] for item in pom.iterfind("properties/*")}
        for tag in ("groupId", "version"):
            properties[f"project.{tag}"] = value(pom, tag) or value(pom, f"parent/{tag}")
        for item in [*pom.iterfind("parent"), *pom.iterfind("dependencyManagement/*/dependency")]:
            version, scope = managed[name_of(item)] = value(item, "version"), value(item, "scope")
            if (item.tag == "parent" or scope == "import") and value(item, "artifactId") not in own:
                needs.want(parse, f"{name_of(item)}:{version}:{BOM}")
        for item in pom.iterfind("dependencies/dependency"):
            version, scope = managed.get(name_of(item), ("", ""))
            version, scope = value(item, "version") or version, value(item, "scope") or scope
            if scope == "system":
                needs.refuse(name_of(item), FOREIGN)
            elif scope != "test" and value(item, "artifactId") not in own:
                written = f"{name_of(item)}:{version}:{value(item, 'classifier')}"
                needs.want(parse, written.rstrip(":"))
    if all(package.features == (BOM,) for package in needs.wanted):
        needs.wanted.clear()
