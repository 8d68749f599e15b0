"""Makes a running jvmlag ignore some of its sites. Their breakpoints stay, so a hit still costs the kernel's trap."""
import json
import os
import re
import struct
import subprocess

from harness import ROOT
from measuring import descriptor_values

KINDS = re.findall(r"^\t(SITE_\w+),", (ROOT / "bpf/sites.h").read_text(), re.MULTILINE)


def bpftool(*words):
    return json.loads(subprocess.check_output([os.environ["BPFTOOL"], "-j", *words], text=True))


def map_id(pid, name):
    ids = map(str, descriptor_values(pid, "map_id"))
    return next(each for each in ids if bpftool("map", "show", "id", each)["name"] == name)


def read_slot(pid):
    return bpftool("map", "dump", "id", map_id(pid, "slots"))[0]["formatted"]["value"]


def kinds_in_use(pid):
    """As a number with a bit for each kind of site."""
    return sum({1 << site["kind"] for site in read_slot(pid)["sites"] if site["address"]})


def mute(pid, spared=()):
    """Of each kind of site but those whose name begins with one in `spared`."""
    slot, sites = read_slot(pid), map_id(pid, "sites")
    # Of two sites at one address, only the later is attached.
    for site in {site["address"]: site for site in slot["sites"]}.values():
        if site["address"] and not KINDS[site["kind"]].startswith(spared):
            key = struct.pack("QQ", site["address"], slot["threads"]["kernel_tgid"])
            bpftool("map", "delete", "id", sites, "key", *map(str, key))
