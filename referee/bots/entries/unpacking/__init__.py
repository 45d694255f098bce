"""From a folder or an archive to the files in it, none of them trusted."""
