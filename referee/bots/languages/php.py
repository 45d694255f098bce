"""PHP."""

from referee.bots.languages.language import OPENSSL, Language, Recipe, Tool
from referee.failures import Code

# Not all of /etc/php: a web server's settings may hold passwords.
_SETTINGS = (
    *("/etc/php/*/cli", "/etc/php/*/mods-available"),
    *("/etc/php.ini", "/etc/php.d", "/etc/php*/php.ini", "/etc/php*/conf.d"),
)

LANGUAGE = Language(
    title="PHP",
    endings=(".php",),
    tools=(
        Tool(
            "php",
            "php-cli",
            question=("-r", "echo PHP_BINARY;"),
            settings=(*_SETTINGS, *OPENSSL),
            isolating=("-d", "include_path=."),
        ),
    ),
    recipes=(Recipe(("php", "-d", "display_errors=stderr", "{main}")),),
    image="php:8.3-cli",
    reads=r"\breadline ?\(",
    refuses=("mark",),  # it prints it, before the first reply
    flush="fflush(STDOUT)",
    log="fwrite(STDERR, $text)",
    failures={r"Failed opening required": Code.NO_LIBRARY},
)
