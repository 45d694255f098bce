"""Cargo, Go and Maven, with registries on disk that Debian's libraries fill."""

import pytest

from referee.bots.dependencies.packages import refusals
from referee.errors import HostError, SubmissionError
from tests.support.registries import (
    closed_port,
    contest,
    debian,
    enter,
    output_of,
    serving,
    versions,
)
from tests.support.submissions import write_folder, write_zip
from tests.support.table import bot_from
from tests.support.tools import need

pytestmark = pytest.mark.slow

UUID = "github.com/google/uuid"
LISTS_TWO = f"module bot\nrequire {UUID} v1.3.0\nrequire cards.test/deck v1.0.0"


def use_crates(folder, monkeypatch, url=None):
    need("cargo")
    on_disk = f'directory = "{debian("/usr/share/cargo/registry")}"'
    source = f'registry = "sparse+{url}/"' if url else on_disk
    config = f'[source.crates-io]\nreplace-with = "ours"\n[source.ours]\n{source}\n[net]\nretry = 0'
    monkeypatch.setenv("CARGO_HOME", str(write_folder(folder, {"config.toml": config})))


def use_modules(folder, monkeypatch, url=None):
    need("go")
    files = {
        path.name: path.read_text() for path in debian(f"/usr/share/gocode/src/{UUID}").iterdir()
    }
    shelf = folder / UUID / "@v"
    write_zip(shelf / "v1.3.0.zip", {f"{UUID}@v1.3.0/{name}": files[name] for name in files})
    pages = {"list": "v1.3.0", "v1.3.0.info": '{"Version":"v1.3.0"}', "v1.3.0.mod": files["go.mod"]}
    write_folder(shelf, pages)
    monkeypatch.setenv("GOPROXY", url or folder.as_uri())
    monkeypatch.setenv("GOSUMDB", "off")


def use_jars(folder, monkeypatch, url=None):
    """A repository called `trap` is the only one that these settings leave where it is."""
    need("mvn", "javac")
    url = url or debian("/usr/share/maven-repo").as_uri()
    settings = f"""<settings><mirrors><mirror>
        <id>ours</id><mirrorOf>!trap,!extra,*</mirrorOf><url>{url}</url></mirror></mirrors>
      <profiles><profile><id>extra</id><activation><activeByDefault>true</activeByDefault></activation>
        <repositories><repository><id>extra</id><url>{folder.as_uri()}/extra</url></repository>
      </repositories></profile></profiles></settings>"""
    write_folder(folder, {".m2/settings.xml": settings})
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={folder} -XX:TieredStopAtLevel=1")


def dependency(name, more=""):
    group, artifact, version = name.split(":")
    tags = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
    return f"<dependency>{tags}<version>{version}</version>{more}</dependency>"


def pom(artifact, *dependencies, more=""):
    return f"""<project><modelVersion>4.0.0</modelVersion><groupId>cards</groupId>
      <artifactId>{artifact}</artifactId><version>1</version>{more}
      <dependencies>{"".join(dependencies)}</dependencies></project>"""


def rust_bot(builds, folder, more=""):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'.format
    needs = 'digits = { package = "itoa", version = "1" }\nlocal.path = "local"\n'
    files = {
        "Cargo.toml": package("bot") + needs + more,
        "Cargo.lock": '[[package]]\nname = "itoa"\nversion = "1.0.999"\nsource = "registry+a:b"',
        "src/main.rs": 'fn main() { println!("{}", digits::Buffer::new().format(local::N)) }',
        "local/Cargo.toml": package("local") + 'itoa = "1"',
        "local/src/lib.rs": "pub const N: u8 = 36;",
    }
    build = "cargo build --release --offline"
    return enter(builds, folder, files, "./target/release/bot", language="rust", build=build)


def add_module(folder, name, manifest="", code=""):
    manifest = f"module {name}\n{manifest}\n"
    files = {"go.mod": manifest, "cards.go": f"package cards\n{code}"}
    shelf = folder / name / "@v"
    write_zip(shelf / "v1.0.0.zip", {f"{name}@v1.0.0/{file}": files[file] for file in files})
    write_folder(shelf, {"v1.0.0.info": '{"Version":"v1.0.0"}', "v1.0.0.mod": manifest})


def go_bot(builds, folder, more="", used=""):
    code = f'package main\nimport ("fmt"; "{UUID}"; {used})\n'
    code += "func main() { fmt.Print(len(uuid.NewString())) }"
    files = {
        "go.mod": f"module bot\n\ngo 1.19\n\nrequire (\n\t{UUID} v1.3.0\n{more}\n)\n",
        "main.go": code,
    }
    return enter(builds, folder, files, "./bot", language="go", build="go build -o bot .")


def java_bot(builds, folder, *more):
    code = """public class Bot { public static void main(String[] arguments) {
        System.out.print(org.apache.commons.text.WordUtils.capitalize("36")); } }"""
    text = dependency("org.apache.commons:commons-text:${text}")
    tests = dependency("cards:absent:1", "<scope>test</scope>")
    properties = "<properties><text>1.10.0</text></properties>"
    files = {"Bot.java": code, "pom.xml": pom("bot", text, tests, *more, more=properties)}
    run = ("java", "-cp", "classes", "Bot")
    return enter(builds, folder, files, *run, language="java", build="javac -d classes Bot.java")


KINDS = {
    "rust": (use_crates, rust_bot, "itoa"),
    "go": (use_modules, go_bot, UUID),
    "java": (use_jars, java_bot, "org.apache.commons:commons-text:1.10.0"),
}


@pytest.fixture(params=KINDS)
def kind(request, tmp_path, monkeypatch):
    use_registry, *rest = KINDS[request.param]
    use_registry(tmp_path / "registry", monkeypatch)
    return request.param, *rest


def test_its_own_list_is_fetched(kind, tmp_path):
    _, make, package = kind
    builds = contest("bubblewrap", fetch=True)
    bot = make(builds, tmp_path / "bot")
    assert output_of(builds, bot) == "36" and not refusals(bot.program.packages)
    assert any(package.startswith(name) for name in versions(bot.program.packages))


def test_what_the_organiser_provides_is_enough(kind, tmp_path):
    language, make, package = kind
    builds = contest("landlock", **{language: package})
    assert output_of(builds, make(builds, tmp_path / "bot")) == "36"


def test_otherwise_the_package_and_both_cures_are_named(kind, tmp_path, monkeypatch):
    _, make, package = kind
    name = package.removesuffix(":1.10.0")
    with pytest.raises(SubmissionError, match=rf"^.*needs {name}, .*`packages`.*`fetch_depend"):
        make(contest("bubblewrap"), tmp_path / "bot")


@pytest.mark.parametrize("language", KINDS)
def test_a_registry_that_is_down_is_the_hosts_failure(language, tmp_path, monkeypatch):
    use_registry, make, _ = KINDS[language]
    with closed_port() as url, pytest.raises(HostError, match="No bot is to blame"):
        use_registry(tmp_path / "registry", monkeypatch, url)
        make(contest(fetch=True), tmp_path / "bot")


def test_crates_that_cannot_be_had_are_named(listener, tmp_path, monkeypatch):
    use_crates(tmp_path / "registry", monkeypatch)
    more = f'far.git = "{listener.url}/far"\nabsent = "1"'
    named = r"^.*far was not fetched: it comes from a URL.* absent@1 was not fetched: the registry"
    with pytest.raises(SubmissionError, match=named):
        rust_bot(contest("bubblewrap", fetch=True), tmp_path / "bot", more)


def test_a_jar_brings_neither_its_own_repository_nor_a_file_of_this_machine(
    listener, tmp_path, monkeypatch
):
    use_jars(tmp_path / "registry", monkeypatch)
    secret = write_zip(tmp_path / "secret.jar", {"seed": "1"})
    trap = f"<repository><id>trap</id><url>{listener.url}</url></repository>"
    plain = trap.replace("127.0.0.1", "127.1")  # which Maven's own blocker takes for remote
    system = f"<scope>system</scope><systemPath>{secret}</systemPath>"
    poms = {
        "by-url": pom(
            "by-url", dependency("cards:far:1"), more=f"<repositories>{trap}</repositories>"
        ),
        "by-http": pom(
            "by-http", dependency("cards:far:1"), more=f"<repositories>{plain}</repositories>"
        ),
        "by-path": pom("by-path", dependency("cards:far:1", system)),
    }
    for name, content in poms.items():
        shelf = write_folder(
            tmp_path / "registry/extra/cards" / name / "1", {f"{name}-1.pom": content}
        )
        write_zip(shelf / f"{name}-1.jar", {"a": ""})
    builds = contest(fetch=True)
    bot = java_bot(builds, tmp_path / "bot", *(dependency(f"cards:{name}:1") for name in poms))
    problems = refusals(bot.program.packages)
    assert len(problems) == 3 and all("it needs cards:far, but" in problem for problem in problems)
    assert output_of(builds, bot) == "36"


def test_a_module_that_the_proxy_cannot_reach_is_not_the_hosts_failure(tmp_path, monkeypatch):
    with serving(tmp_path / "empty") as proxy:
        page = 'not found: https fetch: Get "https://a.invalid": dial tcp: no such host'
        for name, value in (("error_message_format", page), ("error_content_type", "text/plain")):
            monkeypatch.setattr(proxy.RequestHandlerClass.func, name, value)
        use_modules(tmp_path / "registry", monkeypatch, proxy.url)
        with pytest.raises(SubmissionError, match=r"^.*uuid@v1.3.0 was not fetched: the registry"):
            go_bot(contest("bubblewrap", fetch=True), tmp_path / "bot")


def test_a_module_whose_own_needs_cannot_be_had_does_not_spoil_the_list(tmp_path, monkeypatch):
    use_modules(tmp_path / "registry", monkeypatch)
    add_module(tmp_path / "registry", "cards.test/deck", "require cards.test/absent v1.0.0")
    builds = contest(fetch=True)
    folder = write_folder(tmp_path / "bot", {"go.mod": LISTS_TWO})
    bot = bot_from(builds, folder, "./bot", language="go")
    packages = builds.pinned(bot.program).packages
    assert versions(packages) == {UUID: "v1.3.0"}
    assert [problem.split()[0] for problem in refusals(packages)] == ["cards.test/deck@v1.0.0"]


def test_a_module_for_a_newer_go_says_so(tmp_path, monkeypatch):
    """Go 1.21 and later refuse to fetch it, and earlier ones fail to compile it."""
    use_modules(tmp_path / "registry", monkeypatch)
    add_module(tmp_path / "registry", "cards.test/deck", "go 1.99", "var N = new_builtin()")
    with pytest.raises(SubmissionError, match=r"^.*it needs Go 1\.99, which is newer"):
        go_bot(
            contest(fetch=True), tmp_path / "bot", "cards.test/deck v1.0.0", '_ "cards.test/deck"'
        )
