"""What Moodle and Canvas hand to a teacher. People are given as names by their ids."""


def moodle(people, bot=lambda name: ""):
    return {f"{name}_{id}_assignsubmission_file/bot.py": bot(name) for id, name in people.items()}


def worksheet(people, late=()):
    """An address goes by the id's last two digits, so it stays from one assignment to the next."""
    lines = ["Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)"]
    for id, name in people.items():
        status = "Submitted for grading" + " - 2 hours late" * (id in late)
        lines.append(f"Participant {id},{name},s{id % 100}@example.org,{status},,100.00,-")
    return "\n".join(lines) + "\n"


def canvas(people, bot=lambda name: "", late=(), upload=5000):
    def start(id, name):
        return "".join(name.lower().split()[::-1]) + "_LATE" * (id in late)

    return {
        f"{start(id, name)}_{id}_{upload + id}_bot.py": (bot(name)) for id, name in people.items()
    }


def gradebook(people, assignments=("Bot (501)",)):
    lines = [",".join(["Student,ID,SIS Login ID,Section", *assignments, "Current Score"])]
    lines.append(f"    Points Possible,,,{',100.00' * len(assignments)},(read only)")
    for id, name in people.items():
        lines.append(f'"{", ".join(name.split()[::-1])}",{id},s{id},CS1,{"," * len(assignments)}')
    return "\n".join(lines) + "\n"
