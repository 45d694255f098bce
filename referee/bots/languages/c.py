"""C. Its projects are CMake's and Make's, which are in `common`."""

from referee.bots.languages.common.cmake import read_cmake
from referee.bots.languages.language import Language, Recipe, Tool
from referee.failures import Code

LANGUAGE = Language(
    title="C",
    endings=(".c",),
    tools=(Tool("cc", "gcc"),),
    commands=("gcc", "clang"),
    recipes=(Recipe(("./{program}",), "cc -O2{includes} -o {program} {sources} -lm", ("cc",)),),
    image="gcc:14",
    template="c",
    entry=r"\b(?:int|void|auto)\s{1,40}main\s{0,40}\(|^main ?\(",
    reads=r"\bcin\b|\bscanf ?\(|\bgetchar\b|\bgets\b|\bread\((0|STDIN_FILENO)",
    linked=True,
    mixes_with="cpp",
    project_files=("CMakeLists.txt",),
    read_project=read_cmake,
    flush="fflush(stdout)",
    log="fprintf(stderr, ...)",
    failures={r"CMake [\d.]{1,20} or higher is required": Code.NEWER_TOOLCHAIN},
)
