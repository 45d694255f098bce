"""Which image a language's bots get under Docker."""

import io
import tarfile
from dataclasses import replace

from referee.bots.building.builder import usual_image
from referee.bots.languages.known import LANGUAGES
from referee.sandbox.docker.engine import engine
from tests.support.table import need_sandbox


def test_a_machine_with_only_the_earlier_default_goes_on_using_it():
    need_sandbox("docker")
    language = replace(LANGUAGES["go"], image="referee-go:new", earlier_images=("referee-go:old",))
    archive = io.BytesIO()
    tarfile.open(fileobj=archive, mode="w").close()
    assert usual_image(language) == "referee-go:new"
    try:
        for tag in ("old", "new"):
            engine().import_image_from_data(archive.getvalue(), "referee-go", tag)
            assert usual_image(language) == f"referee-go:{tag}"
    finally:
        for tag in ("old", "new"):
            engine().remove_image(f"referee-go:{tag}")
