"""Submissions written out as folders and as zips, from `{path: content}`."""

import stat
import zipfile


class Link(str):
    """Content that makes the file a symbolic link to this target."""


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            if isinstance(content, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, content, method)
    return path
