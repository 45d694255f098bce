"""Every way in which an entry or a bot can fail: its private and public wording, and its cure.

The private wording is for the author and the organiser, and may quote any detail. The public one
and the cure are for anyone, so they may quote only `PUBLIC_DETAILS`. Both wordings are followed by
those of the failure's cause, unless the private one has a place for it, `{cause}`.

A code's name is stored in results, so it is never renamed or removed. Its words may change.
"""

from enum import Enum, unique

# Details that the referee words itself. Never give one of these names to a submission's text.
PUBLIC_DETAILS = frozenset({"asked", "flush", "games", "limit", "ms", "signal", "status"})

USUAL_CURE = (
    "Run `referee check BOT --config contest.yaml` to see it in full. Mend it, and submit again."
)

_SAME = "as in private"
_TOO_MUCH = "Its files are over a limit."
_ONLY_ITS_OWN = "Send only the bot's own files."
_NO_SENDER = "The download does not say who sent it."
_DAMAGED = "Its archive is damaged or incomplete."
_PACK_AGAIN = "Make the archive again, and send that."
_UNOPENABLE = "Its archive is of a kind that cannot be opened."
_UNUSABLE_NAME = "It holds a file or a link that cannot be unpacked."
_CHOOSE = "add a bot.yaml that says how to `run` the bot"
_UNCLEAR = "The referee cannot tell which of its programs is the bot."
_PROJECT = "One of its project files cannot be used."
_LACKING = "The contest's machine lacks a tool that it needs."
_DOCKERFILE = "Its Dockerfile does what the contest does not allow."
_ALLOW_NETWORK = "or allow the network with `docker: {{build_network: true}}`"
_LANDLOCK = "It cannot work in the contest's sandbox."
_OTHER_SANDBOX = "Use `--sandbox bubblewrap` or `docker`."
_NO_PACKAGE = "It needs a package that is missing."
_ASK_FOR = (
    "ask the organiser to provide {} through `packages`, or to have {} installed "
    "with `fetch_dependencies: true` (`--fetch-dependencies` on your own commands)."
)
_OFFLINE = "A build has no network: " + _ASK_FOR.format("that", "what it lists")
_NOT_A_REPLY = "It sent a line that is not a valid reply."
_A_PLAY = 'A play looks like {{"id":8,"action":"play","claim":"9","cards":["9D"]}}'
_NOT_OFFERED = "It made a move that the request did not offer."
_KEEP_TO = "Keep to the request's `actions`, `claims`, `hand` and `max_cards`."

# Where the private wording has the organiser's cure, and the author's own check would find nothing.
_NEXT_STEPS = {
    _LACKING: "Ask the organiser to install the tool, or submit a bot that does without it.",
    _LANDLOCK: "Ask the organiser to use another sandbox.",
}


@unique
class Code(Enum):
    def __init__(self, private: str, public: str = "", cure: str = "") -> None:
        self.private, self.cure = private, cure
        self.public = private if public == _SAME else public
        self.next_step = cure or _NEXT_STEPS.get(public, "")

    # People without a bot that plays.
    SENT_NOTHING = ("nothing was sent", "Nothing was sent.", "Send a bot before entries close.")
    DISQUALIFIED = (
        "it was disqualified by the organiser",
        "It was disqualified by the organiser.",
        "Ask the organiser why.",
    )
    REJECTED = ("the upload was rejected: {words}", "The upload did not pass its check.")

    # What was sent is no bot.
    NO_BOT = (
        "it is not a folder, an archive, a source file or an executable",
        "It is not a folder, an archive, a source file or an executable.",
        "Send the bot's source files.",
    )
    ONLY_TEXT = (
        "it is only text or a link typed online",
        "It is only text or a link typed online.",
        "The bot must be sent as a file.",
    )
    NO_FILES = ("it holds no files", "It holds no files.", "Send the bot's source files.")
    NO_SUBMISSIONS = ("it holds no submissions", "It holds no submissions.")
    NO_SUBMITTERS = ("its {file} names no submitters", _NO_SENDER)
    NO_SUBMITTER = ("its {file} does not say who sent {item}", _NO_SENDER)
    NAME_NOT_FOUND = (
        "{problem}",
        "Its file is not named as the contest asks.",
        "Ask the organiser how to name it.",
    )

    # Limits on what is sent.
    TOO_MANY_FILES = (
        "it holds more than {limit} files, which is the limit",
        _TOO_MUCH,
        _ONLY_ITS_OWN,
    )
    TOO_LARGE = ("it holds more than {limit}, which is the limit", _TOO_MUCH, _ONLY_ITS_OWN)
    TOO_MANY = ("it holds more than {limit} {things}, which is the limit", _TOO_MUCH)
    TOO_MANY_LINKS = ("it holds too many folders or links", _TOO_MUCH, _ONLY_ITS_OWN)
    TOO_MANY_MEMBERS = (
        "the archive has more than {limit} entries, which is the limit",
        _TOO_MUCH,
        _ONLY_ITS_OWN,
    )
    UNPACKS_TOO_LARGE = (
        "the archive unpacks to more than {limit}, which is the limit",
        _TOO_MUCH,
        _ONLY_ITS_OWN,
    )
    TOO_COSTLY = (
        "the archive takes too much time or memory to open",
        "Its archive takes too much time or memory to open.",
        "Send a zip instead.",
    )
    LARGEST_FOLDER = ("Its largest folder is {folder}, with {amount}.",)
    DOWNLOAD_TOO_LARGE = (
        "it is larger than {limit}, which is the limit for a {kind}. "
        "Unpack it, and give the folder.",
        _TOO_MUCH,
    )
    INDEX_TOO_LARGE = (
        "its list of files is larger than {limit}, which is the limit. "
        "Unpack it, and give the folder.",
        _TOO_MUCH,
    )

    # Archives.
    DAMAGED_ARCHIVE = ("the {kind} is damaged or incomplete ({problem})", _DAMAGED, _PACK_AGAIN)
    NOT_A_TAR = (
        "the archive is damaged, or is one compressed file and not a tar",
        "Its archive is damaged, or is one compressed file.",
        "Send the bot's files as they are, or in a zip.",
    )
    ENCRYPTED = (
        "the {kind} is encrypted",
        "Its archive is encrypted.",
        "Make it again without a password.",
    )
    UNUSUAL_COMPRESSION = (
        "the {kind} uses an unusual compression method",
        _UNOPENABLE,
        "Send a zip that is made with the standard one (Deflate).",
    )
    UNOPENABLE = (
        "{file} is a {kind} archive, which cannot be opened",
        _UNOPENABLE,
        "Unpack it, or send a .zip, .tar.gz or .7z instead.",
    )

    # Files and links.
    UNREADABLE = (
        "cannot read {file}: {problem}",
        "The referee could not read its files.",
        "Ask the organiser to look at the upload.",
    )
    SPECIAL_FILE = ("{file} is a pipe, socket or device, not a file or a folder", _UNUSABLE_NAME)
    TOO_DEEP = ("{file} is more than {limit} levels deep", _UNUSABLE_NAME)
    PATH_TOO_LONG = ("the path {file} is too long", _UNUSABLE_NAME)
    IMPOSSIBLE_NAME = ("{file} is not a possible file name", _UNUSABLE_NAME)
    FORBIDDEN_NAME = ("{system} forbids the name {file}. Rename it.", _UNUSABLE_NAME)
    CASE_CLASH = (
        "this disk cannot tell {file} from another of its files, whose name differs only in case. "
        "Rename one.",
        _UNUSABLE_NAME,
    )
    NAMED_TWICE = ("it holds two files named {file}", _UNUSABLE_NAME)
    FILE_AND_FOLDER = ("{file} is both a file and a folder", _UNUSABLE_NAME)
    PATH_OUTSIDE = ("{file} points outside the submission", _UNUSABLE_NAME)
    LINK_OUTSIDE = ("the link {file} points outside the submission", _UNUSABLE_NAME)
    LINK_LOOP = ("the link {file} makes a loop", _UNUSABLE_NAME)
    LINK_TOO_LONG = ("the target of the link {file} is too long", _UNUSABLE_NAME)
    IS_A_LINK = (
        "it is a link that points outside the submission. "
        "To play what it leads to, give it an entry of its own.",
        "It is only a link to something else.",
    )

    # How to run it.
    BAD_BOT_YAML = ("{problems}", "Its bot.yaml has a mistake.")
    TWO_BOT_YAMLS = ("it holds both {one} and {other}", "It holds bot.yaml twice.", "Remove one.")
    UNKNOWN_LANGUAGE = (
        "`language`: {problem} The contest's config can define more under `languages`.",
        "It names a language that the contest does not have.",
    )
    RUNS_A_MISSING_FILE = (
        "its command names {file}, which is not in the submission",
        "Its command names a file that is not there.",
        "Send that file, or mend the bot.yaml.",
    )
    MAIN_FILE_UNCLEAR = (
        "cannot tell which is the main file: {files}",
        _UNCLEAR,
        "Add a bot.yaml that says how to `run` the bot.",
    )
    SEVERAL_PROGRAMS = ("{project} makes several programs, so the referee {cause}",)
    BAD_PROJECT_FILE = ("{file} {problem}", _PROJECT)
    NO_MAIN_FILE = ("no main file among {files}", "No main file was found.")
    # Its causes.
    ONLY_DOCUMENTS = (
        "It holds only documents.",
        _SAME,
        "Send the bot's source files too.",
    )
    COMPILED_ALREADY = (
        "{file} is compiled already.",
        "It is compiled already.",
        f"Send the source files, or {_CHOOSE}.",
    )
    UNKNOWN_ENDING = (
        "The referee knows no language by the ending of {file}.",
        "It is in a language that the referee does not know.",
        f"The organiser can define one under `languages`, or you can {_CHOOSE}.",
    )
    NOTEBOOK = (
        "{file} is a notebook, which cannot play.",
        "A notebook cannot play.",
        "Export it as a Python script, as with `jupyter nbconvert --to script`, and send that.",
    )
    HIDDEN_ENDING = (
        "Rename {file} to {proper}. Windows may be hiding its last ending.",
        "A source file's name ends in .txt.",
    )
    CODE_IN_A_DOCUMENT = (
        "{file} is a document. Send the code as plain text, named {proper}.",
        "Its code is in a document.",
    )
    NO_TELLING_NAME = ("", "", f"Name it like bot.py or bot.c, or {_CHOOSE}.")
    WHOLE_CLASS = (
        "This looks like a whole class: in a config, write `download:` before its path.",
    )
    # Where it was, and what became of the upload's other archives.
    IN = ("{place}: {cause}",)
    OTHERS = ("{words}",)

    # What this machine lacks.
    TOOL_MISSING = ("{tool} is not installed on this machine{install}", _LACKING)
    TOOL_NOT_IN_IMAGE = (
        "{tool} is not installed in its Docker image.",
        _LACKING,
        "The organiser can name another image under `languages`.",
    )
    NEEDS_TSC = ("This Node cannot run its TypeScript without tsc.", _LACKING)
    TOOL_TOO_OLD = ("it needs {tool} {version}, which is newer than the contest's", _LACKING)
    NO_DOCKER = ("it needs Docker. {problem}", _LACKING)
    NO_IMAGE = (
        "Docker has no image {image}. Run `docker pull {image}`, or build or load it.",
        _LACKING,
    )

    # Building.
    BUILD_EXITED = ("build failed: exit status {status}", "Its build failed: exit status {status}.")
    BUILD_TOO_SLOW = (
        "build failed: it took longer than the limit of {limit}",
        "Its build took longer than the limit of {limit}.",
    )
    BUILD_OVER_LIMIT = (
        "build failed: it went over the {limit}",
        "Its build went over the {limit}.",
    )
    BUILD_OVER_DISK = (
        "build failed: it went over the {limit}",
        "Its build wrote more than the {limit}.",
    )
    BUILD_FAILED = ("build failed: {cause}", "Its build failed.")
    DOCKER_SAYS = ("{problem}",)
    DOCKERFILE_USES = ("a Dockerfile may not use {feature}", _DOCKERFILE)
    BASE_IMAGE_UNCLEAR = ("name the base image outright, not as {image}", _DOCKERFILE)
    RIVALS_IMAGE = ("{image} is another entrant's image", _DOCKERFILE)
    DOCKERFILE_DOWNLOADS = (f"ADD may not download. Use COPY, {_ALLOW_NETWORK}.", _DOCKERFILE)
    NO_BASE_IMAGE = (
        f"Docker has no image {{image}}. Run `docker pull {{image}}`, {_ALLOW_NETWORK}.",
        "The contest's machine lacks its base image.",
    )
    OTHER_PLATFORM = (
        "FROM asks for the platform {platform}, and this machine is {ours}.",
        "Its Dockerfile asks for another platform.",
        "Leave --platform out.",
    )
    IMAGE_OF_OTHER_PLATFORM = (
        "Docker's {image} is not for {platform}. Run `docker pull {image}`.",
        "The contest's machine lacks its base image.",
    )
    NEEDS_BUILDKIT = (
        "{feature}. That needs BuildKit, and entries are built by Docker's classic builder.",
        "Its Dockerfile needs BuildKit.",
        "Use plain FROM, RUN and COPY, and try it with `DOCKER_BUILDKIT=0 docker build .`",
    )
    NO_IMAGE_NAMED = (
        "Docker needs its `language` or an `image` to run it in",
        "Its language is not known, so Docker has no image to run it in.",
        "Add `language` to its bot.yaml.",
    )
    NO_COMMAND = (
        "its image has no command",
        "Its image has no command.",
        "Add a CMD, or give `run`.",
    )
    PROGRAM_HIDDEN = (
        "its program is {path}. {problem}",
        "Its program lies in a folder that is empty in play.",
    )
    CONTAINER_REFUSED = ("its container does not start. {problem}", "Its container does not start.")

    # Causes that a compiler's or a runtime's output shows.
    BYTE_ORDER_MARK = (
        "A source file starts with a byte-order mark, which javac refuses.",
        "A source file starts with a byte-order mark.",
        "Save it as UTF-8 without one.",
    )
    NOT_UTF_8 = (
        "A source file is in another encoding than UTF-8, such as Windows-1252.",
        "A source file is not in UTF-8.",
        "Save it as UTF-8.",
    )
    NEWER_TOOLCHAIN = (
        "Its project files ask for a newer toolchain than the one that built it.",
        "It asks for a newer toolchain than the contest's.",
        "Lower the version that they name, or ask the organiser for a newer one.",
    )
    NO_LIBRARY = (
        "It loads a library that is not there.",
        "It needs a library that is missing.",
        "The referee installs none for this language, "
        "so put the library's files in the submission.",
    )
    LANDLOCK_MOVES = (
        "Before Linux 5.19, Landlock lets no file move between folders, as this build needs. "
        + _OTHER_SANDBOX,
        _LANDLOCK,
    )
    LANDLOCK_RUNS = (
        f"Under Landlock a build cannot run a program that it has just linked. {_OTHER_SANDBOX}",
        _LANDLOCK,
    )
    LANDLOCK_DOTNET = (f"Landlock cannot host .NET, which needs /proc. {_OTHER_SANDBOX}", _LANDLOCK)
    LANDLOCK_PROC = (
        "Its runtime needs /proc, which Landlock shows only to the first process of a command. "
        "Start the runtime directly or with `exec`, or use `--sandbox bubblewrap` or `docker`.",
        _LANDLOCK,
    )
    LANDLOCK_NPM = (
        f"npm was denied a file that this machine's npm settings name. {_OTHER_SANDBOX}",
        _LANDLOCK,
    )
    SMALL_STACK = (
        "This machine holds the stack to {size}, where bots are promised {limit}. "
        "Start the referee from a shell in which `ulimit -s` was not lowered.",
    )

    # Packages.
    NO_MODULE = ("The module {module} is missing.{runtime}", "It needs a module that is missing.")
    NOT_FETCHED = ("{refusals}", "A package that it lists could not be fetched.")
    NOT_PROVIDED = (
        "It needs {packages}, which the contest does not provide.",
        _NO_PACKAGE,
        _OFFLINE,
    )
    OTHER_VERSIONS = ("It needs {packages}, in the versions that it names.", _NO_PACKAGE, _OFFLINE)
    GRADLE_NOT_READ = (
        "What {file} lists is not fetched.",
        _NO_PACKAGE,
        "Put the jars in the submission, or list them in a pom.xml, "
        "or ask the organiser to provide them through `packages`.",
    )
    NOT_THE_RULES_KIT = (
        "A bot gets only `referee.valepaska`, and only if a .py file of its own imports it "
        "and it has no module called `referee` itself.",
    )
    NOT_IN_THE_IMAGE = ("An entry with an image of its own gets no packages: add it to the image.",)
    NOT_LISTED = (
        "List its package in {manifest}, or put it in the submission, "
        "or ask the organiser to provide it through `packages`.",
    )
    NOT_BROUGHT = (
        "Put it in the submission, or " + _ASK_FOR.format("it", "what is in {manifest}"),
    )

    # Its trial, with the first fault as the cause.
    NOT_QUALIFIED = (
        "did not qualify, with a fault in all {games} trial games. {kind}: {cause}",
        "It did not qualify, with a fault in all {games} trial games.",
    )

    # Faults: timeout.
    NO_REPLY = ("No reply to {asked} within {ms} ms.", _SAME)
    STILL_WORKING = (
        "It was still working.",
        _SAME,
        "Keep within the request's `time_ms`.",
    )
    IDLE = (
        "It was not working.",
        "It was idle, and may not have flushed its output.",
        "If it has answered, flush its output{flush}.",
    )
    BANK_SPENT = (
        "It is too slow: earlier replies had drawn on its bank.",
        "Earlier replies had drawn on its bank.",
    )
    UNFINISHED = (
        "It sent `{reply}`.",
        "Its reply did not end with a newline.",
        "End each reply with a newline.",
    )
    NOT_READING = (
        "It does not read its input.",
        _SAME,
        "Read each request before answering it.",
    )
    UNFLUSHED = (
        "No reply to hello: the answer stays in its output buffer.",
        "Its answer stays in its output buffer.",
        "After every reply, flush its output{flush}.",
    )

    # Faults: crash.
    CANNOT_START = ("It cannot start: {cause}", "It cannot start.")
    CLOSED_OUTPUT = ("It closed its output before answering {asked}.", _SAME)
    KILLED = ("It was killed by {signal} before answering {asked}.", _SAME)
    EXITED = ("It exited with status {status} before answering {asked}.", _SAME)
    PERHAPS_OVER_LIMIT = (
        "The referee saw no limit broken, but by its log it perhaps went over the {limit}.",
    )
    PROGRAM_NOT_FOUND = (
        "Its program or interpreter was not found, or cannot run here.",
        "Its program was not found, or cannot run here.",
        "Check `run`.",
    )
    FILE_DENIED = (
        "",
        "It was refused a file.",
        "A bot may read only its own files, and write only to $TMPDIR.",
    )
    SEE_ITS_LOG = ("The end of its log may say why.",)
    ENDED_EARLY = ("", "", "Keep reading and answering until `bye`.")

    # Faults: resource.
    OVER_CPU = (
        "It went over the cpu limit: its own turns, and 1 s a game.",
        "It went over the cpu limit.",
        "Think only when asked, and in one thread.",
    )
    OVER_MEMORY = (
        "It went over the memory limit of {limit}.",
        _SAME,
        "Files in its scratch folder can count as memory too.",
    )
    OVER_PROCESSES = (
        "It went over the processes limit of {limit}.",
        _SAME,
        "Threads count as processes.",
    )
    OVER_DISK = (
        "It went over the disk limit of {limit}.",
        _SAME,
        "Write less to its scratch folder.",
    )

    # Faults: bad_message.
    BAD_MESSAGE = ("It sent `{reply}`, but {cause}", _NOT_A_REPLY)
    LINE_TOO_LONG = (
        "the line is over 64 KiB long",
        "The line was over 64 KiB long.",
        "End each reply with a newline.",
    )
    WRONG_ID = (
        "its id is not the request's, which was {id}",
        "Its `id` was not the request's.",
        "Answer each request exactly once, and repeat its id.",
    )
    NO_ID = ("it has no `id`", "A field was missing.", "Copy the request's id into every reply.")
    NO_FIELD = ("it has no `{field}`", "A field was missing.", _A_PLAY)
    WRONG_TYPE = ("a field has the wrong type ({problem})", "A field had the wrong type.", _A_PLAY)
    REPLY_NOT_UTF_8 = ("it is not UTF-8", "It was not UTF-8.", "Write UTF-8, or keep to ASCII.")
    NESTED = ("it is nested too deeply", "", "Send only the reply's own fields.")
    NOT_AN_OBJECT = (
        "it is not a JSON object",
        "It was not a JSON object.",
        "Standard output is for replies only.",
    )
    JSON_UNENDED = (
        "the JSON does not end on this line",
        "The JSON did not end on that line.",
        "Write each reply on one line, not indented.",
    )
    NOT_JSON = (
        "it is not valid JSON",
        "It was not valid JSON.",
        "Use a JSON library: keys and strings need double quotes.",
    )
    LOG_ELSEWHERE = ("Log {how}.",)

    # Faults: illegal_move. The game words the problem.
    ILLEGAL_MOVE = ("It sent `{reply}`, but {cause}", _NOT_OFFERED)
    WRONG_ACTION = ("{problem}", "The action was not allowed.", _KEEP_TO)
    WRONG_CLAIM = ("{problem}", "The claim was not allowed.", _KEEP_TO)
    TEN_IN_DIGITS = ("{problem}", "It wrote a ten in digits.", "A ten is written T, as in TH.")
    NOT_A_CARD = (
        "{problem}",
        "It named something that is not a card.",
        "A card is its rank and suit in capitals, as in the request's `hand`.",
    )
    NOT_IN_HAND = ("{problem}", "It played a card that it did not hold.", _KEEP_TO)
    CARD_TWICE = ("{problem}", "It played the same card twice.", _KEEP_TO)
    WRONG_COUNT = ("{problem}", "It played too many cards, or none.", _KEEP_TO)

    # Faults: retired.
    RETIRED = (
        "It faulted in three games in a row, so it was not started again in this match.",
        "It faulted in three games in a row, and sat out the rest of the match.",
    )

    # Where only the private words are known, or not even those: all that is certain to be true.
    LEFT_OUT = ("{words}", "It could not be read, built or started, or it failed its trial games.")
    SOME_TIMEOUT = ("{words}", "It did not answer in time.")
    SOME_CRASH = ("{words}", "It ended before it had answered.")
    SOME_RESOURCE = ("{words}", "It went over a limit.")
    SOME_BAD_MESSAGE = ("{words}", _NOT_A_REPLY)
    SOME_ILLEGAL_MOVE = ("{words}", _NOT_OFFERED)
    SOME_RETIRED = ("{words}", "It sat out the rest of the match, after faults in a row.")
    WITHHELD = ("the reason is not part of a bundle", "The reason was not published.")
    UNKNOWN = ("it failed in a way that this release does not know: {code}", "It failed.")
