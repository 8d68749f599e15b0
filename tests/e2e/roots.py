"""Clean roots of Debian releases, from the mirror that this machine's apt uses."""
import re
import subprocess
from pathlib import Path


def make_root(folder, suite, *packages):
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI)"], text=True)
    mirror = re.search(r"^\S+/debian/?$", mirrors, re.MULTILINE)[0]
    options = ["--variant=apt", f"--include={','.join(packages)}", "--dpkgopt=force-unsafe-io"]
    options += [f"--aptopt={path}" for path in Path("/etc/apt/apt.conf.d").iterdir() if "Acquire::" in path.read_text()]
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    subprocess.run(["mmdebstrap", "--quiet", *options, f"--keyring={keyring}", suite, folder, mirror], check=True)


def inside(root):
    """A prefix for a command, which then has that root. The mounts end with the command."""
    script = 'for each in proc sys dev; do mount --rbind /$each "$0/$each"; done && exec chroot "$0" "$@"'
    return ["unshare", "--mount", "sh", "-c", script, root]
