"""A first bot in any language. The templates are sample bots."""

from pathlib import Path

from referee.bots.languages.known import LANGUAGES
from referee.bots.languages.names import language_key
from referee.errors import UsageError
from referee.text import did_you_mean, listing, one_line
from referee.tournament.consent import trust_new_bot
from referee.tournament.first_files import copy_sample

TEMPLATES = {key: language.template for key, language in LANGUAGES.items() if language.template}


def language_named(written: str) -> str:
    key = language_key(written)
    if key in TEMPLATES:
        return key
    if key in LANGUAGES:
        hint = f" A file named bot{LANGUAGES[key].endings[0]} plays as it is."
    else:
        hint = did_you_mean(key, TEMPLATES)
        hint = hint or " A bot in it needs only a bot.yaml that says how to run it."
    raise UsageError(
        f"--language: there is no template for '{one_line(written)}'.{hint} "
        f"There are templates for {listing(TEMPLATES)}."
    )


def write_template(language: str, folder: Path) -> list[Path]:
    was_empty = not folder.is_dir() or not any(folder.iterdir())
    files = copy_sample(TEMPLATES[language], folder)
    if was_empty:
        trust_new_bot(folder)
    return files
