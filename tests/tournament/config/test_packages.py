import pytest

from referee.bots.dependencies.packages import Package, PackageSettings
from referee.errors import UsageError
from referee.tournament.config.settings import load_config


def packages_of(folder, text):
    (folder / "cup.yaml").write_text(text)
    return load_config(folder / "cup.yaml", need_bots=False).packages


def test_nothing_is_provided_or_fetched_unasked(tmp_path):
    assert packages_of(tmp_path, "packages:") == PackageSettings()


def test_each_language_spells_packages_its_own_way(tmp_path):
    text = """
fetch_dependencies: yes
packages:
  python: Scikit_Learn>=1.5
  typescript: ["@types/node@20"]
  rust: ["serde[derive]@1"]
  go: [golang.org/x/text]
  java: [com.google.code.gson:gson:2.10.1]
"""
    assert packages_of(tmp_path, text) == PackageSettings(
        fetch=True,
        wanted=(
            Package("python", "scikit-learn", ">=1.5"),
            Package("javascript", "@types/node", "20"),
            Package("rust", "serde", "1", ("derive",)),
            Package("go", "golang.org/x/text"),
            Package("java", "com.google.code.gson:gson", "2.10.1"),
        ),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("packages: [numpy]", "expected `key: value` for python, javascript"),
        ("packages: {js: [lodash]}", "Did you mean 'javascript'"),
        ("packages: {ruby: [json]}", "unknown key"),
        ("packages: {python: [numpy scipy]}", "expected the likes of numpy"),
        ("packages: {python: [./numpy.whl]}", "a URL, a git repository or a path"),
        ("packages: {java: [gson]}", "expected the likes of com.google"),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(UsageError, match=f"cup.yaml:1: packages.*{message}"):
        packages_of(tmp_path, text)
