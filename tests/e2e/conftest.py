"""
A test that takes `jdk` runs on every HotSpot; one that takes `setup` on every pair of a JDK and a
collector, or those that its `collectors` mark names; one that takes `java` on the default JDK alone.
"""
import os
from collections import namedtuple
from pathlib import Path

import pytest

from harness import start_jvm
from jdks import COLLECTORS, all_jdks, hotspots

Setup = namedtuple("Setup", "jdk collector")


def pytest_generate_tests(metafunc):
    if "setup" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("collectors")
        wanted = [name for name in COLLECTORS if not mark or name in mark.args or name.split("-")[0] in mark.args]
        wanted = [name for name in wanted if not mark or name != mark.kwargs.get("but")]
        setups = [Setup(jdk, name) for jdk in hotspots() for name in wanted if jdk.has(name)]
        skip = pytest.mark.skip(reason=f"does not apply: no JDK here has {' or '.join(wanted)}")
        metafunc.parametrize(
            "setup",
            setups or [pytest.param(None, marks=skip)],
            scope="module",
            ids=lambda setup: setup and f"{setup.jdk.name}-{setup.collector}",
        )
    if "openj9" in metafunc.fixturenames:
        skip = pytest.mark.skip(reason="does not apply: no distribution has OpenJ9, and JVMLAG_TEST_JVMS lists none")
        metafunc.parametrize(
            "openj9",
            [jdk for jdk in all_jdks() if jdk.is_openj9] or [pytest.param(None, marks=skip)],
            ids=lambda jdk: jdk and jdk.name,
            scope="module",
        )
    if "jdk" in metafunc.fixturenames:
        metafunc.parametrize("jdk", hotspots(), ids=lambda jdk: jdk.name, scope="module")


def pytest_collection_modifyitems(items):
    can_attach = os.geteuid() == 0 and Path("/sys/kernel/btf/vmlinux").exists()
    for item in items:
        if {"jdk", "setup", "openj9"} & set(item.fixturenames):
            item.add_marker(pytest.mark.matrix)
        if {"jdk", "setup", "openj9", "java"} & set(item.fixturenames) and not can_attach:
            item.add_marker(pytest.mark.skip(reason="attaching takes root and a kernel with BTF"))


@pytest.fixture(scope="session")
def java():
    if not hotspots():
        pytest.skip("there is no JDK")
    return hotspots()[0]


@pytest.fixture
def jvm(java):
    with start_jvm(java, collector="g1") as started:
        yield started
