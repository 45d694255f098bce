"""Lua."""

from referee.bots.languages.language import Language, Recipe, Tool
from referee.failures import Code

_BESIDE_MAIN = "package.path = [[{folder}/?.lua;]] .. package.path"
_RELATIVE_PATHS_ONLY = (
    "for _, key in ipairs{'path', 'cpath'} do"
    " package[key] = (';' .. package[key]):gsub(';/[^;]*', '') end"
)

LANGUAGE = Language(
    title="Lua",
    endings=(".lua",),
    tools=(Tool("lua", "lua5.4", isolating=("-e", _RELATIVE_PATHS_ONLY)),),
    commands=("luajit",),
    recipes=(Recipe(("lua", "-e", _BESIDE_MAIN, "{main}")),),
    variables={"LUA_PATH": ";;./src/?.lua;./lib/?.lua"},
    reads=r"\bio\.(read|lines) ?\(",
    flush="io.stdout:flush()",
    log="io.stderr:write(text)",
    failures={r"module '\S{1,200}' not found:": Code.NO_LIBRARY},
)
