from referee.bots.building.cache import cache_folder, rest_all
from referee.bots.building.loans import end_loans
from referee.bots.dependencies.packages import PackageSettings
from referee.tournament.config.packages import Packages
from tests.support.registries import add_wheel, enter, output_of
from tests.support.table import PATIENT, builder


def test_an_arena_frees_a_versions_own_packages_and_never_the_organisers(index, tmp_path):
    for name in ("deck", "suits"):
        add_wheel(index.folder, name, "1.0")
    wanted = Packages.model_validate({"python": ["suits"]}).resolve()
    worker = builder(arena="cup", packages=PackageSettings(fetch=True, wanted=wanted))
    files = {"bot.py": "import deck, suits; print(deck.VERSION)", "requirements.txt": "deck"}

    def installed_after_a_job():
        rest_all()
        end_loans()
        return {path.name.split("-")[0] for path in cache_folder().glob("packages/*/*.dist-info")}

    enter(worker, tmp_path / "bot", files, "python3", "bot.py")
    assert installed_after_a_job() == {"suits"}
    bot = enter(worker, tmp_path / "bot", files, "python3", "bot.py")
    worker.keep("ann", bot.program, PATIENT, "checked")
    assert installed_after_a_job() == {"deck", "suits"}
    assert output_of(worker, bot) == "1.0"
