"""Every built-in language. To add one, add it here and to the table in docs/languages.md."""

import re
from collections.abc import Mapping
from dataclasses import replace

from referee.bots.languages.language import Language, Languages, Recipe, Tool
from referee.bots.languages.settings import LanguageSettings

__all__ = ["BUILD_TOOLS", "LANGUAGES", "Language", "Languages", "languages_with"]

BUILD_TOOLS = (Tool("make", "make"), Tool("cmake", "cmake"))

_ROOT = r"(?P<root>/.+)"
_OPENSSL = ("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies")
_NODE = Tool(
    "node",
    "nodejs",
    beside=("npm",),
    packaged_apart=("npm",),
    question=("-p", "process.execPath"),
    settings=_OPENSSL,
    isolating=("--no-global-search-paths",),
)
_JAVA = Tool(
    "java",
    "default-jdk-headless",
    beside=("javac",),
    question=("-XshowSettings:properties", "-version"),
    answer=rf"java\.home = {_ROOT}",
    settings=("/etc/java*", "/etc/crypto-policies"),
)
_C_MAIN = r"\b(?:int|void|auto)\s{1,40}main\s{0,40}\(|^main ?\("
# The SDK's own compiler, since `dotnet build` starts with NuGet, which hangs in a sandbox.
_DOTNET_BUILD = (
    r"sdk=$(dotnet --list-sdks | sed -n '$s/\(.*\) \[\(.*\)\]/\2\/\1/p')"
    ' && libraries=$(ls -dv "$sdk"/../../packs/Microsoft.NETCore.App.Ref/*/ref/* | tail -n 1)'
    " && mkdir -p .build && printf 'global using System%s;' '' .Collections.Generic .IO .Linq"
    " .Threading .Threading.Tasks > .build/usings.cs"
    """ && printf -- '-r:"%s"\\n' "$libraries"/*.dll > .build/libraries"""
    ' && cp "$sdk/Roslyn/bincore/csc.runtimeconfig.json" .build/bot.runtimeconfig.json'
    ' && dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -optimize -unsafe @.build/libraries'
    " -out:.build/bot.dll .build/usings.cs {sources}"
)
NPM_TOOLS = 'export PATH="$PWD/node_modules/.bin:$PATH"'  # its own, and those that are provided
# Without @types/node every bot has type errors, so only errors of syntax (TS1000 on) stop it.
TSC = (
    NPM_TOOLS
    + " && ! tsc {options} --rootDir . --outDir .build | grep 'error TS1...:' && test -d .build"
)
_TSC_OPTIONS = "--target es2020 --module commonjs --esModuleInterop --skipLibCheck {main}"
_LUA_FOLDER = "package.path = [[{folder}/?.lua;]] .. package.path"
# Of its search paths, the relative ones stay.
_LUA_ALONE = (
    "for _, key in ipairs{'path', 'cpath'} do"
    " package[key] = (';' .. package[key]):gsub(';/[^;]*', '') end"
)

LANGUAGES = {
    "python": Language(
        title="Python",
        aliases=("python3", "py"),
        endings=(".py",),
        tools=(
            Tool(
                "python3",
                "python3",
                synonyms=("python",),
                question=(
                    "-I",
                    "-c",
                    "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')",
                ),
                answer=r"(?P<program>/.+)\n(?P<folders>/.+\n/.+)",
                always_ask=True,
                settings=("/etc/python3.*",),
            ),
        ),
        commands=("pypy",),
        recipes=(Recipe(None, ("python3", "{main}")),),
        entry=r"__main__",
        variables={"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1"},
        refuses=("ansi",),
        image="python:3.12-slim",
        flush="print(reply, flush=True)",
        log="print(text, file=sys.stderr)",
        template="honest",
        plain_endings=(".py",),
    ),
    "javascript": Language(
        title="JavaScript",
        aliases=("js", "node", "nodejs"),
        endings=(".js", ".mjs", ".cjs"),
        tools=(_NODE,),
        commands=("nodejs",),
        recipes=(Recipe(None, ("node", "{main}")),),
        variables={
            # Node and Java size their heaps from the host's memory unless they are told.
            "NODE_OPTIONS": "--max-old-space-size={heap}",
            # npm dies without a word if the machine's settings name a file that it may not read.
            "npm_config_globalconfig": "/dev/null",
            "npm_config_update_notifier": "false",
        },
        image="node:22-slim",
        flush='process.stdout.write(reply + "\\n")',
        log="console.error(text)",
        template="javascript",
        plain_endings=(".js", ".mjs", ".cjs"),
    ),
    "typescript": Language(
        title="TypeScript",
        aliases=("ts",),
        endings=(".ts",),
        tools=(Tool("tsc", "node-typescript"), _NODE),
        commands=("tsx", "ts-node"),
        recipes=(
            Recipe(
                TSC.format(options=_TSC_OPTIONS) + " && echo {} > .build/package.json",
                ("node", ".build/{stem}.js"),
            ),
            Recipe(None, ("node", "--experimental-transform-types", "{main}")),  # from Node 22.7
        ),
        image="node:22-slim",
        flush='process.stdout.write(reply + "\\n")',
        log="console.error(text)",
        template="typescript",
    ),
    "c": Language(
        title="C",
        endings=(".c",),
        tools=(Tool("cc", "gcc"),),
        commands=("gcc", "clang"),
        recipes=(Recipe("cc -O2 {includes} -o bot {sources} -lm", ("./bot",)),),
        entry=_C_MAIN,
        linked=True,
        image="gcc:14",
        flush="fflush(stdout)",
        log="fprintf(stderr, ...)",
        template="c",
        plain_endings=(".c",),
        plain_build="cc -O2 -o bot ./*.c -lm",
    ),
    "cpp": Language(
        title="C++",
        aliases=("c++",),
        endings=(".cpp", ".cc", ".cxx", ".c++"),
        tools=(Tool("c++", "g++"),),
        commands=("g++", "clang++"),
        recipes=tuple(
            Recipe(f"c++ -O2 -std=c++{year} {{includes}} -o bot {{sources}}", ("./bot",))
            for year in (17, 20)
        ),
        entry=_C_MAIN,
        linked=True,
        also_compiles=(".c",),
        image="gcc:14",
        flush="std::cout << reply << std::endl",
        log="std::cerr << text",
        template="cpp",
        plain_endings=(".cpp", ".cc"),
        plain_build="c++ -O2 -std=c++17 -o bot ./*{ending}",
    ),
    "java": Language(
        title="Java",
        endings=(".java",),
        tools=(_JAVA,),
        recipes=(
            Recipe("javac {options} -d classes {sources}", ("java", "-cp", "{path}", "{stem}")),
        ),
        entry=r"\bvoid\s{1,40}main\s{0,40}\(",
        linked=True,
        variables={
            "JAVA_TOOL_OPTIONS": "-Xmx{heap}m -XX:ActiveProcessorCount=1 -XX:-UsePerfData"
            ' "-Djava.io.tmpdir={scratch}"'
        },
        refuses=("mark", "ansi"),
        image="eclipse-temurin:21",
        flush="System.out.flush()",
        log="System.err.println(text)",
        template="java",
        plain_endings=(".java",),
        plain_build="javac -encoding UTF-8 -d classes ./*.java",
    ),
    "kotlin": Language(
        title="Kotlin",
        aliases=("kt",),
        endings=(".kt",),
        tools=(Tool("kotlinc", "kotlin", beside=("kotlin",)), _JAVA),
        recipes=(
            Recipe(
                "kotlinc -J-Xmx1g {sources} -include-runtime -d bot.jar",
                ("java", "-jar", "bot.jar"),
            ),
        ),
        entry=r"\bfun\s{1,40}main\s{0,40}\(",
        linked=True,
        image=None,
        flush="System.out.flush()",
        log="System.err.println(text)",
    ),
    "csharp": Language(
        title="C#",
        aliases=("c#", "cs", "dotnet"),
        endings=(".cs",),
        tools=(
            Tool("mono", "mono-devel", beside=("mcs",), settings=("/etc/mono",)),
            Tool("dotnet", comes_with="Microsoft's .NET SDK", settings=("/etc/dotnet", *_OPENSSL)),
        ),
        recipes=(
            # Under Landlock, Mono runs only as the first process.
            Recipe(
                "exec mcs -optimize -unsafe -out:bot.exe {sources} {libraries}", ("mono", "bot.exe")
            ),
            Recipe(
                _DOTNET_BUILD,
                ("dotnet", ".build/bot.dll"),
                # Mono has neither this library nor statements outside a `Main`.
                suits=r"System\.Text\.Json|\A(?![\s\S]*\bMain\b)",
            ),
        ),
        entry=r"\bstatic\s[\w<>\s]{1,40}\sMain\s{0,40}\(|^(?:while|for|foreach|var|await)\b",
        linked=True,
        libraries={
            r"System\.Web\.Script": "-r:System.Web.Extensions",
            r"System\.Numerics": "-r:System.Numerics",
            r"System\.Runtime\.Serialization": "-r:System.Runtime.Serialization",
            r"System\.Xml\.Linq": "-r:System.Xml.Linq",
        },
        variables={
            "DOTNET_PROCESSOR_COUNT": "1",
            "DOTNET_EnableDiagnostics": "0",
            "DOTNET_EnableWriteXorExecute": "0",  # it maps a file far beyond the disk limit
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        },
        image="mono:6.12",
        flush="Console.Out.Flush()",
        log="Console.Error.WriteLine(text)",
        template="csharp",
    ),
    "go": Language(
        title="Go",
        aliases=("golang",),
        endings=(".go",),
        tools=(Tool("go", "golang-go", question=("env", "GOROOT"), answer=_ROOT),),
        recipes=(Recipe("go build -o bot {siblings}", ("./bot",)),),
        entry=r"^func main ?\(",
        linked=True,
        variables={"GOMAXPROCS": "2", "GOTOOLCHAIN": "local"},
        refuses=("ansi",),
        image="golang:1",
        earlier_images=("golang:1.23",),
        flush="writer.Flush()",
        log="fmt.Fprintln(os.Stderr, text)",
        template="go",
        plain_endings=(".go",),
        plain_build="go build -o bot ./*.go",
    ),
    "rust": Language(
        title="Rust",
        aliases=("rs",),
        endings=(".rs",),
        tools=(
            # rustup's proxy may be installed for the whole system, with its toolchains elsewhere.
            Tool(
                "rustc",
                "rustc",
                beside=("cargo",),
                packaged_apart=("cargo",),
                question=("--print", "sysroot"),
                answer=_ROOT,
                always_ask=True,
            ),
        ),
        recipes=(Recipe("rustc -O --edition 2021 -o bot {main}", ("./bot",)),),
        entry=r"\bfn main ?\(",
        linked=True,
        refuses=("ansi",),
        image="rust:1-slim",
        flush="stdout.flush()",
        log='eprintln!("{text}")',
        template="rust",
        plain_endings=(".rs",),
        plain_build="rustc -O --edition 2021 -o bot {main}",
    ),
    "ruby": Language(
        title="Ruby",
        aliases=("rb",),
        endings=(".rb",),
        tools=(
            Tool(
                "ruby",
                "ruby",
                question=("-e", "puts RbConfig.ruby"),
                settings=("/var/lib/gems", *_OPENSSL),
            ),
        ),
        recipes=(Recipe(None, ("ruby", "{main}")),),
        entry=r"__FILE__ ==|== __FILE__",
        variables={"RUBYLIB": "lib:src"},
        refuses=("ansi",),
        image="ruby:3.3-slim",
        flush="$stdout.flush",
        log="warn text",
        template="ruby",
    ),
    "php": Language(
        title="PHP",
        endings=(".php",),
        tools=(
            Tool(
                "php",
                "php-cli",
                question=("-r", "echo PHP_BINARY;"),
                # Not all of /etc/php: a web server's settings may hold passwords.
                settings=(
                    *("/etc/php/*/cli", "/etc/php/*/mods-available"),
                    *("/etc/php.ini", "/etc/php.d", "/etc/php*/php.ini", "/etc/php*/conf.d"),
                    *_OPENSSL,
                ),
                isolating=("-d", "include_path=."),
            ),
        ),
        recipes=(Recipe(None, ("php", "-d", "display_errors=stderr", "{main}")),),
        refuses=("mark",),  # it prints it, before the first reply
        image="php:8.3-cli",
        flush="fflush(STDOUT)",
        log="fwrite(STDERR, $text)",
    ),
    "perl": Language(
        title="Perl",
        aliases=("pl",),
        endings=(".pl",),
        tools=(Tool("perl", "perl", question=("-e", "print $^X"), settings=("/etc/perl",)),),
        recipes=(Recipe(None, ("perl", "-I{folder}", "-Ilib", "{main}")),),
        image="perl:5.40-slim",
        flush="$| = 1",
        log="print STDERR $text",
    ),
    "lua": Language(
        title="Lua",
        endings=(".lua",),
        tools=(Tool("lua", "lua5.4", isolating=("-e", _LUA_ALONE)),),
        commands=("luajit",),
        recipes=(Recipe(None, ("lua", "-e", _LUA_FOLDER, "{main}")),),
        variables={"LUA_PATH": ";;./src/?.lua;./lib/?.lua"},
        image=None,
        flush="io.stdout:flush()",
        log="io.stderr:write(text)",
    ),
    "shell": Language(
        title="Shell",
        aliases=("sh", "bash"),
        endings=(".sh", ".bash"),
        tools=(Tool("bash", "bash"),),
        commands=("sh",),
        recipes=(Recipe(None, ("bash", "{main}")),),
        starts_others=True,
        image="debian:12-slim",
        flush='echo "$reply"',
        log='echo "$text" >&2',
    ),
    "ocaml": Language(
        title="OCaml",
        aliases=("ml",),
        endings=(".ml",),
        tools=(
            Tool(
                "ocamlopt",
                "ocaml-nox",
                beside=("ocamldep", "ocaml"),
                settings=("/etc/ocamlfind.conf",),
            ),
        ),
        recipes=(
            Recipe(
                "order=$(ocamldep -sort {includes} {sources})"
                ' && echo "$order" | xargs ocamlopt {includes} -o bot {libraries}',
                ("./bot",),
            ),
        ),
        entry=r"^let (?:\(\)|_) ?=",
        also_compiles=(".mli",),
        libraries={r"\bStr\b": "-I +str str.cmxa", r"\bUnix\b": "-I +unix unix.cmxa"},
        refuses=("mark",),
        image=None,
        flush="flush stdout",
        log="prerr_endline text",
    ),
    "haskell": Language(
        title="Haskell",
        aliases=("hs",),
        endings=(".hs",),
        tools=(
            Tool(
                "ghc",
                "ghc",
                question=("--print-libdir",),
                answer=r"(?P<root>/.+?)/lib\b",
                settings=("/var/lib/ghc",),
            ),
        ),
        recipes=(Recipe("ghc -O -i{folder}:src:lib -outputdir .build -o bot {main}", ("./bot",)),),
        entry=r"^main\b",
        linked=True,
        image="haskell:9.8-slim",
        flush="hFlush stdout",
        log="hPutStrLn stderr text",
    ),
}


def languages_with(settings: Mapping[str, LanguageSettings]) -> Languages:
    """The built-in languages, and those that a config defines."""
    claimed = {ending for each in settings.values() for ending in each.endings}
    languages = {
        key: replace(
            language,
            endings=tuple(each for each in language.endings if each not in claimed),
            plain_endings=tuple(each for each in language.plain_endings if each not in claimed),
        )
        for key, language in LANGUAGES.items()
    }
    for key, said in settings.items():
        language = languages.get(key) or Language(key, (), (), (), None)
        if said.run:
            words = dict.fromkeys([*(said.build or "").split()[:1], said.run[0]])
            names = [word for word in words if re.fullmatch(r"\w[\w.+-]*", word)]
            language = replace(
                language,
                tools=(*language.tools, *(Tool(n) for n in names if n not in language.programs)),
                recipes=(Recipe(said.build, said.run),),
                plain_endings=(),
            )
        languages[key] = replace(
            language,
            endings=(*language.endings, *said.endings),
            image=said.image or language.image,
            read_only=said.read_only,
        )
    return languages
