"""Clean roots of Debian releases, from the mirror that apt is set up to use."""
import re
import subprocess
from pathlib import Path

from harness import ROOT


def make_root(folder, suite, *packages, foreign=None):
    """The packages of a foreign architecture are only unpacked, since their scripts cannot run here."""
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI)"], text=True)
    mirror = re.search(r"^\S+/debian/?$", mirrors, re.MULTILINE)[0]
    options = ["--variant=extract", f"--architectures={foreign}"] if foreign else ["--variant=apt"]
    options += [f"--include={','.join(packages)}", "--dpkgopt=force-unsafe-io"]
    options += [f"--aptopt={path}" for path in Path("/etc/apt/apt.conf.d").iterdir() if "Acquire::" in path.read_text()]
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    subprocess.run(["mmdebstrap", "--quiet", *options, f"--keyring={keyring}", suite, folder, mirror], check=True)


def add_checkout(root):
    subprocess.run(["git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), root / "checkout"], check=True)


def inside(root):
    """
    Returns a prefix for a command, which then runs in that root. The mounts end with the command. It uses pivot_root,
    because after a chroot the kernel would refuse the namespaces that the tests make.
    """
    script = """
        mount --bind "$0" "$0"; cd "$0"
        for each in proc sys dev; do mount --rbind /$each $each; done
        pivot_root . mnt; cd /; umount --lazy /mnt
        exec "$@"
    """
    return ["unshare", "--mount", "sh", "-ec", script, root]
